#pragma once

#include "values.cuh"

namespace weft::device {

/// One digit of a running number, which adds `weight` times its value to an axis. `limit` is the
/// extent of that axis if its digits can exceed it, and otherwise 0.
template <int axis, Index extent, Index weight, Index limit>
struct Digit {
  template <class Number>
  __forceinline__ static bool take(Number& number, Site& site) {
    site.at[axis] += Coordinate(number % Number(extent)) * Coordinate(weight);
    number /= Number(extent);
    return limit == 0 || site.at[axis] < Coordinate(limit);
  }
};

/// The order in which a kernel visits its lines or points, fastest digit first.
template <class Number, class... Digits>
struct Walk {
  /// Whether there is a site for this `slot` of a block.
  __forceinline__ static bool find(unsigned block, int slots, int slot, Site& site) {
    Number number = Number(block) * slots + slot;
    site = {};
    bool inside = true;
    ((inside &= Digits::take(number, site)), ...);
    return inside && number == 0;
  }
};

}  // namespace weft::device
