#include "schedule/host_factor.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "geometry/arithmetic.hpp"
#include "weft/operations.hpp"

namespace weft::detail {
namespace {

/// The factors that are made at once.
constexpr Index series_length = 128;

/// With the parts apart, for loops that vectorise.
struct Series {
  std::array<double, series_length> x;
  std::array<double, series_length> y;
};

/// The nearest root of a table, turned by the start of Taylor's series.
std::complex<double> root_of(Word angle) {
  constexpr int rest_bits = 54;
  static const auto table = [] {
    std::array<std::complex<double>, 1 << (64 - rest_bits)> roots;
    for (std::size_t step = 0; step < roots.size(); ++step) {
      roots[step] = std::polar(1.0L, 2 * std::numbers::pi_v<long double> * step / roots.size());
    }
    return roots;
  }();
  const Word step = (angle + (Word{1} << (rest_bits - 1))) >> rest_bits;
  const auto rest = static_cast<Index>(angle - (step << rest_bits));
  const double x = static_cast<double>(rest) * (std::numbers::pi * 0x1p-63);
  const double square = x * x;
  const double cosine_less_one = square * (square * (1.0 / 24) - 0.5);
  const double sine = x + x * square * (square * (1.0 / 120) - 1.0 / 6);
  const std::complex<double> near = table[step];
  return {near.real() + (near.real() * cosine_less_one - near.imag() * sine),
          near.imag() + (near.imag() * cosine_less_one + near.real() * sine)};
}

/// The factor at positions `step` apart. The angle at m + i × step is the one at m, plus one that
/// depends on i alone and is kept, plus i times one that is 0 without a slope.
class FactorWalk {
 public:
  FactorWalk(const Factor& factor, Index step) : factor_(factor), step_(step) {
    for (Index i = 0; i < series_length; ++i) {
      const std::complex<double> root = root_of(factor.angle(i * step) - factor.start);
      kept_.x[i] = root.real();
      kept_.y[i] = root.imag();
    }
  }

  Index step() const { return step_; }

  /// Whether all of these factors are 1.
  bool is_idle(Index position, Index count) const {
    const Index last = position + (count - 1) * step_;
    return !factor_.rotates() && position >= std::max(factor_.lowest, factor_.negated) &&
           last <= factor_.highest && is_flat(position, last);
  }

  void make(Index position, Index count, Series& factors) const {
    bool written = false;
    for (Index m = factor_.base + position; m <= factor_.highest; m += factor_.length) {
      const Index first = steps_to(factor_.lowest - m, count);
      const Index last = steps_to(factor_.highest + 1 - m, count);
      if (first == last) continue;
      if (!written && last - first == count) {
        make_terms(m, count, factors);
      } else {
        if (!written) factors = {};
        Series terms;
        make_terms(m + first * step_, last - first, terms);
        for (Index i = first; i < last; ++i) {
          factors.x[i] += terms.x[i - first];
          factors.y[i] += terms.y[i - first];
        }
      }
      written = true;
    }
    if (!written) factors = {};
  }

 private:
  Index steps_to(Index distance, Index most) const {
    return distance <= 0 ? 0 : distance > (most - 1) * step_ ? most : ceil_div(distance, step_);
  }

  /// Whether the terms from `first` to `last` have one weight.
  bool is_flat(Index first, Index last) const {
    if (factor_.steepness != 0) {
      return std::min(factor_.depth(first), factor_.depth(last)) >= Factor::ramp_reach;
    }
    const auto within = [&](Index m) { return first <= m && m <= last; };
    return !within(factor_.negated - 1) && !within(factor_.edges[0]) && !within(factor_.edges[1]);
  }

  void make_terms(Index m, Index count, Series& terms) const {
    const auto weight = [&](Index i) { return factor_.weight<double>(m + i * step_, std::erfc); };
    const bool flat = is_flat(m, m + (count - 1) * step_);
    const std::complex<double> first = root_of(factor_.angle(m)) * (flat ? weight(0) : 1);
    Index known = factor_.slope == 0 ? count : 1;
    std::fill_n(terms.x.begin(), known, first.real());
    std::fill_n(terms.y.begin(), known, first.imag());
    // Doubling with exact roots keeps each term within a few roundings.
    for (; known < count; known *= 2) {
      const std::complex<double> by =
          root_of(factor_.rate.times(m, 2 * factor_.slope * known * step_));
#pragma omp simd
      for (Index i = 0; i < known; ++i) {
        terms.x[known + i] = terms.x[i] * by.real() - terms.y[i] * by.imag();
        terms.y[known + i] = terms.x[i] * by.imag() + terms.y[i] * by.real();
      }
    }
    for (Index i = 0; !flat && i < count; ++i) {
      const double size = weight(i);
      terms.x[i] *= size;
      terms.y[i] *= size;
    }
#pragma omp simd
    for (Index i = 0; i < count; ++i) {
      const double x = terms.x[i];
      terms.x[i] = x * kept_.x[i] - terms.y[i] * kept_.y[i];
      terms.y[i] = x * kept_.y[i] + terms.y[i] * kept_.x[i];
    }
  }

  Factor factor_;
  Index step_;
  Series kept_;
};

template <class To, class Real>
To narrowed(Real x, Real y) {
  if constexpr (std::is_floating_point_v<To>) {
    return static_cast<To>(x);
  } else {
    return To(x, y);
  }
}

/// Short runs are the rows of a narrow block, which lie too far apart for the processor to foresee.
/// The next block goes on where they end.
template <class T>
void fetch_sequel(const T* run, Index count) {
  constexpr Index cache_line = 64;
  for (Index i = count; count <= series_length && i < 2 * count; i += cache_line / sizeof(T)) {
    __builtin_prefetch(run + i, 0, 2);
  }
}

template <class From, class To>
void multiply_run(const FactorWalk& walk, Index position, Run run) {
  const auto* input = static_cast<const From*>(run.input);
  auto* output = static_cast<To*>(run.output);
  if (run.input_stride == 1) fetch_sequel(input, run.count);
  if (run.output_stride == 1) fetch_sequel(output, run.count);
  if (walk.is_idle(position, run.count)) {
    for (Index i = 0; i < run.count; ++i) {
      const From value = input[i * run.input_stride];
      output[i * run.output_stride] = narrowed<To>(std::real(value), std::imag(value));
    }
    return;
  }
  for (Index done = 0; done < run.count; done += series_length) {
    const Index count = std::min(series_length, run.count - done);
    Series factors;
    walk.make(position + done * walk.step(), count, factors);
    for (Index i = 0; i < count; ++i, input += run.input_stride, output += run.output_stride) {
      const double x = factors.x[i];
      const double y = factors.y[i];
      if (x == 0 && y == 0) {
        *output = 0;
      } else if constexpr (std::is_floating_point_v<From>) {
        *output = narrowed<To>(*input * x, *input * y);
      } else {
        *output = narrowed<To>(input->real() * x - input->imag() * y,
                               input->real() * y + input->imag() * x);
      }
    }
  }
}

template <class From, class To>
Callback callback_between(const Factor& factor, Rows rows) {
  const FactorWalk along(factor, 1);
  const FactorWalk across(factor, rows.length);
  return ops::runs<From, To>([along, across, fast = rows.fast_axis - 1](const Run& run) {
    const Index position = run.index[1 - fast] * across.step() + run.index[fast];
    multiply_run<From, To>(run.axis == fast ? along : across, position, run);
  });
}

template <class Real>
Callback callback_in(const Factor& factor, const FactorSite& site) {
  using Complex = std::complex<Real>;
  if (!is_complex(site.from)) return callback_between<Real, Complex>(factor, site.rows);
  if (!is_complex(site.to)) return callback_between<Complex, Real>(factor, site.rows);
  return callback_between<Complex, Complex>(factor, site.rows);
}

}  // namespace

Callback host_factor(const Factor& factor, const FactorSite& site) {
  const bool single = real_type(site.from) == ElementType::float32;
  return single ? callback_in<float>(factor, site) : callback_in<double>(factor, site);
}

}  // namespace weft::detail
