#pragma once

#include <cmath>

#include "weft/indices.hpp"

namespace weft::detail {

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
