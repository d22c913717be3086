#include "schedule/host_factor.hpp"

#include <algorithm>

#include "schedule/factor_walk.hpp"
#include "weft/operations.hpp"

namespace weft::detail {
namespace {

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
    const Index row = run.dimensions > 1 ? run.index[1 - fast] : 0;
    const Index position = row * across.step() + run.index[fast];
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
