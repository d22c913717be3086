#pragma once

#include "operations.cuh"
#include "walk.cuh"

// One thread solves one line of `Lines::Source` in place, by Thomas' algorithm, and keeps its
// ratios in `Lines::Destination`. The table `bands` has the three coefficients of each point.

namespace weft::device {

template <class Lines>
__forceinline__ void solve_lines(const Arguments& arguments) {
  using Value = typename Lines::Source::Value;
  // These many points are read before any is written, so that their loads overlap.
  constexpr int ahead = 8;
  constexpr Coordinate n = Lines::length;
  Site site;
  if (!Lines::Order::find(blockIdx.x, blockDim.x, threadIdx.x, site)) return;
  const auto value_at = [&](Coordinate j) -> Value& {
    return *locate<typename Lines::Source>(arguments, site.with(Lines::axis, j));
  };
  const auto ratio_at = [&](Coordinate j) -> Real& {
    return *locate<typename Lines::Destination>(arguments, site.with(Lines::axis, j));
  };
  const Real shift = Lines::shift(arguments, site);
  Value values[ahead];
  Value before{};
  Real ratio = 0;
  for (Coordinate first = 0; first < n; first += ahead) {
#pragma unroll
    for (int i = 0; i < ahead; ++i) {
      if (first + i < n) values[i] = value_at(first + i);
    }
#pragma unroll
    for (int i = 0; i < ahead; ++i) {
      const Coordinate j = first + i;
      if (j >= n) break;
      const Real* band = arguments.pointer<Real>(Lines::bands) + 3 * j;
      const Real lower = fetch(band);
      const Real inverse = 1 / (fetch(band + 1) + shift - lower * ratio);
      const bool singular =
          j == n - 1 && (isinf(inverse) || fabs(lower * inverse) * Lines::tolerance >= 1);
      ratio_at(j) = ratio = fetch(band + 2) * inverse;
      value_at(j) = before = singular ? Value{} : (values[i] - before * lower) * inverse;
    }
  }
  for (Coordinate first = n - 2; first >= 0; first -= ahead) {
    Real ratios[ahead];
#pragma unroll
    for (int i = 0; i < ahead; ++i) {
      if (first - i < 0) break;
      values[i] = value_at(first - i);
      ratios[i] = ratio_at(first - i);
    }
#pragma unroll
    for (int i = 0; i < ahead; ++i) {
      if (first - i >= 0) value_at(first - i) = before = values[i] - before * ratios[i];
    }
  }
}

}  // namespace weft::device
