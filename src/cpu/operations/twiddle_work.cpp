#include "cpu/operations/twiddle_work.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/roots.hpp"

namespace weft::detail::cpu {
namespace {

/// The nearest root of a table, turned by the start of Taylor's series.
std::complex<double> root_of(Word angle) {
  constexpr int rest_bits = 54;
  static const auto table = [] {
    std::array<std::complex<double>, 1 << (64 - rest_bits)> roots;
    for (std::size_t step = 0; step < roots.size(); ++step) {
      roots[step] = std::conj(unit_root(static_cast<Index>(step), std::ssize(roots)));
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

/// The factors that are made at once.
inline constexpr Index series_length = 128;

/// With the parts apart, for loops that vectorise.
struct Series {
  std::array<double, series_length> x;
  std::array<double, series_length> y;
};

/// The twiddle at positions `step` apart. The angle at m + i × step is the one at m, plus one that
/// depends on i alone and is kept, plus i times one that is 0 without a slope.
class TwiddleWalk {
 public:
  TwiddleWalk(const Twiddle& twiddle, Index step);

  Index step() const { return step_; }
  /// Whether all of `count` factors from `position` on are 1.
  bool is_idle(Index position, Index count) const;
  /// At most `series_length` of them.
  void make(Index position, Index count, Series& factors) const;

 private:
  Index steps_to(Index distance, Index most) const;
  /// Whether the terms from `first` to `last` have one weight.
  bool is_flat(Index first, Index last) const;
  void make_terms(Index m, Index count, Series& terms) const;

  Twiddle twiddle_;
  Index step_;
  Series kept_;
};

TwiddleWalk::TwiddleWalk(const Twiddle& twiddle, Index step) : twiddle_(twiddle), step_(step) {
  for (Index i = 0; i < series_length; ++i) {
    const std::complex<double> root = root_of(twiddle.angle(i * step) - twiddle.start);
    kept_.x[i] = root.real();
    kept_.y[i] = root.imag();
  }
}

bool TwiddleWalk::is_idle(Index position, Index count) const {
  const Index last = position + (count - 1) * step_;
  return !twiddle_.rotates() && position >= std::max(twiddle_.lowest, twiddle_.negated) &&
         last <= twiddle_.highest && is_flat(position, last);
}

void TwiddleWalk::make(Index position, Index count, Series& factors) const {
  bool written = false;
  for (Index m = twiddle_.base + position; m <= twiddle_.highest; m += twiddle_.length) {
    const Index first = steps_to(twiddle_.lowest - m, count);
    const Index last = steps_to(twiddle_.highest + 1 - m, count);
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

Index TwiddleWalk::steps_to(Index distance, Index most) const {
  return distance <= 0 ? 0 : distance > (most - 1) * step_ ? most : ceil_div(distance, step_);
}

bool TwiddleWalk::is_flat(Index first, Index last) const {
  if (twiddle_.steepness != 0) {
    return std::min(twiddle_.depth(first), twiddle_.depth(last)) >= Twiddle::ramp_reach;
  }
  const auto within = [&](Index m) { return first <= m && m <= last; };
  return !within(twiddle_.negated - 1) && !within(twiddle_.edges[0]) && !within(twiddle_.edges[1]);
}

void TwiddleWalk::make_terms(Index m, Index count, Series& terms) const {
  const auto weight = [&](Index i) { return twiddle_.weight<double>(m + i * step_, std::erfc); };
  const bool flat = is_flat(m, m + (count - 1) * step_);
  const std::complex<double> first = root_of(twiddle_.angle(m)) * (flat ? weight(0) : 1);
  Index known = twiddle_.slope == 0 ? count : 1;
  std::fill_n(terms.x.begin(), known, first.real());
  std::fill_n(terms.y.begin(), known, first.imag());
  // Doubling with exact roots keeps each term within a few roundings.
  for (; known < count; known *= 2) {
    const std::complex<double> by =
        root_of(twiddle_.rate.times(m, 2 * twiddle_.slope * known * step_));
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
  for (Index i = steps_to(twiddle_.turned - m, count); i < count; ++i) {
    terms.y[i] = std::exchange(terms.x[i], -terms.y[i]);
  }
#pragma omp simd
  for (Index i = 0; i < count; ++i) {
    const double x = terms.x[i];
    terms.x[i] = x * kept_.x[i] - terms.y[i] * kept_.y[i];
    terms.y[i] = x * kept_.y[i] + terms.y[i] * kept_.x[i];
  }
}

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
void multiply_run(const TwiddleWalk& walk, Index position, Run run) {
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
std::function<void(const Run&)> function_between(const MultiplyTwiddle& operation) {
  const TwiddleWalk along(operation.twiddle, 1);
  const TwiddleWalk across(operation.twiddle, operation.rows.length);
  return [along, across, fast = operation.rows.fast_axis - 1](const Run& run) {
    const Index row = run.dimensions > 1 ? run.index[1 - fast] : 0;
    const Index position = row * across.step() + run.index[fast];
    multiply_run<From, To>(run.axis == fast ? along : across, position, run);
  };
}

template <class Real>
std::function<void(const Run&)> function_in(const MultiplyTwiddle& operation) {
  using Complex = std::complex<Real>;
  if (!is_complex(operation.from)) return function_between<Real, Complex>(operation);
  if (!is_complex(operation.to)) return function_between<Complex, Real>(operation);
  return function_between<Complex, Complex>(operation);
}

}  // namespace

std::function<void(const Run&)> twiddle_function(const MultiplyTwiddle& operation) {
  const bool single = real_type(operation.from) == ElementType::float32;
  return single ? function_in<float>(operation) : function_in<double>(operation);
}

}  // namespace weft::detail::cpu
