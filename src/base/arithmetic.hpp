#pragma once

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "weft/indices.hpp"

namespace weft::detail {

constexpr Index ceil_div(Index value, Index divisor) { return (value + divisor - 1) / divisor; }

constexpr Index round_up(Index value, Index unit) { return ceil_div(value, unit) * unit; }

inline Index checked_product(Index a, Index b) {
  Index result = 0;
  if (__builtin_mul_overflow(a, b, &result)) refuse("a size overflows 63 bits: ", a, " times ", b);
  return result;
}

inline Index checked_sum(Index a, Index b) {
  Index result = 0;
  if (__builtin_add_overflow(a, b, &result)) refuse("a size overflows 63 bits: ", a, " plus ", b);
  return result;
}

/// Where share `part` of `length` points starts. No share is larger than the first.
constexpr Index share_start(Index length, Index parts, Index part,
                            SplitRule rule = SplitRule::balanced) {
  if (rule == SplitRule::fftw) return std::min(part * ceil_div(length, parts), length);
  const Index extra = length % parts;
  return part * (length / parts) + (part < extra ? part : extra);
}

/// The share that holds `point`.
constexpr Index share_of(Index length, Index parts, Index point,
                         SplitRule rule = SplitRule::balanced) {
  if (rule == SplitRule::fftw) return point / ceil_div(length, parts);
  const Index small = length / parts;
  const Index in_large = (length % parts) * (small + 1);
  return point < in_large ? point / (small + 1) : length % parts + (point - in_large) / small;
}

/// Of Weft's own kernels, on both devices.
inline constexpr Index largest_prime_radix = 13;

/// Whether a length has no prime factor above `largest_prime_radix`.
constexpr bool is_smooth(Index length) {
  for (Index factor = 2; factor <= largest_prime_radix; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length == 1;
}

/// The largest factor up to the square root.
inline Index balanced_factor(Index length) {
  auto factor = static_cast<Index>(std::sqrt(length));
  while (length % factor != 0) --factor;
  return factor;
}

}  // namespace weft::detail
