#pragma once

#include "ends.cuh"
#include "twiddle.hpp"

namespace weft::device {

__forceinline__ Real device_erfc(Real x) { return erfc(x); }

/// exp(i `angle`). Whole quarter turns are taken out first, which keeps the digits of the rest.
__forceinline__ Complex root_at(detail::Word angle) {
  const detail::Word quarters = (angle + (detail::Word{1} << 61)) >> 62;
  return conj(
      turned_root(int(quarters), Real(Index(angle - (quarters << 62))) * Real(pi * 0x1p-63)));
}

/// The bytes of a `Twiddle`.
struct TwiddleWords {
  detail::Word words[sizeof(detail::Twiddle) / sizeof(detail::Word)];
};

/// A real `To` takes the real part.
template <class To, class From>
__forceinline__ To twiddled(const TwiddleWords& words, From value, Index position) {
  const auto twiddle = bit_cast<detail::Twiddle>(words);
  Index m = twiddle.base + position;
  if (m < twiddle.lowest) m += twiddle.length;
  if (m > twiddle.highest) return {};
  Complex by{};
#pragma unroll 1
  do {
    const Real weight = twiddle.weight(m, device_erfc);
    const detail::Word quarter = m >= twiddle.turned ? detail::Word{1} << 62 : 0;
    by = by + weight * (twiddle.rotates() ? root_at(twiddle.angle(m) + quarter) : Complex{1, 0});
  } while (twiddle.highest - twiddle.lowest >= twiddle.length &&
           (m += twiddle.length) <= twiddle.highest);
  return as<To>(value * by);
}

}  // namespace weft::device
