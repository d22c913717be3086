#pragma once

#include "values.cuh"

namespace weft::device {

inline constexpr double pi = 3.14159265358979323846;

/// The terms of the cosine's or the sine's series from the one of this `power` on, without their
/// common power of the angle. They reach the working precision up to π/4.
template <int power>
__forceinline__ Real series(Real square, double factor) {
  if constexpr (power >= (sizeof(Real) == 4 ? 8 : 16)) {
    return Real(factor);
  } else {
    return Real(factor) + square * series<power + 2>(square, -factor / ((power + 1) * (power + 2)));
  }
}

/// exp(-i (`quarters` π/2 + `angle`)), for an angle of at most π/4.
__forceinline__ Complex turned_root(int quarters, Real angle) {
  const Real square = angle * angle;
  Complex root{series<0>(square, 1), square * series<3>(square, 1.0 / 6) * angle - angle};
  if (quarters & 1) root = -times_i(root);
  return quarters & 2 ? -root : root;
}

/// exp(-2πi k / period) for 0 <= k < 3 period. The angle is reduced exactly.
template <Index period>
__forceinline__ Complex computed_root(Index k) {
  constexpr Real step = Real(pi / (2 * period));
  if constexpr (period < (1 << 27)) {
    const unsigned quarters = (8 * unsigned(k) + unsigned(period)) / unsigned(2 * period);
    return turned_root(quarters, Real(int(4 * unsigned(k) - quarters * unsigned(period))) * step);
  } else {
    const int quarters = static_cast<unsigned long long>(8 * k + period) / (2 * period);
    return turned_root(quarters, Real(4 * k - quarters * period) * step);
  }
}

/// exp(-2πi k / period), from the table at a word unless that is -1.
template <Index period, int table>
struct Roots {
  __forceinline__ static Complex at(const Arguments& arguments, Coordinate k) {
    if constexpr (table >= 0) {
      return fetch(arguments.pointer<Complex>(table) + k);
    } else {
      return computed_root<period>(k);
    }
  }
};

}  // namespace weft::device
