#pragma once

#include "values.cuh"

namespace weft::device {

/// One digit of a running number, which adds `weight` times its value to an axis. `limit` is the
/// extent of that axis if its digits can exceed it, and otherwise 0. `step` is its
/// weight in `Site::link`.
template <int axis, Index extent, Index weight, Index limit, int step>
struct Digit {
  static constexpr Index size = extent;

  template <class Strides>
  __forceinline__ static constexpr bool has_stride(Index stride) {
    return limit == 0 && weight * Strides::at(axis) == stride;
  }

  template <class Number>
  __forceinline__ static bool take(Number& number, Site& site) {
    site.at[axis] += Coordinate(number % Number(extent)) * Coordinate(weight);
    site.link += int(number % Number(extent)) * step;
    number /= Number(extent);
    return limit == 0 || site.at[axis] < Coordinate(limit);
  }
};

/// The order in which a kernel visits its lines or points, fastest digit first.
template <class Number, class... Digits>
struct Walk {
  static constexpr Index count = (Index{1} * ... * Digits::size);

  /// Whether each site lies `step` elements after the one before.
  template <class Strides>
  __forceinline__ static constexpr bool is_even(Index step) {
    bool even = true;
    ((even &= Digits::template has_stride<Strides>(step), step *= Digits::size), ...);
    return even;
  }

  __forceinline__ static bool advance(Number number, Site& site) {
    bool inside = true;
    ((inside &= Digits::take(number, site)), ...);
    return inside && number == 0;
  }

  /// Whether there is a site for this `slot` of a block.
  __forceinline__ static bool find(unsigned block, int slots, int slot, Site& site) {
    site = {};
    return advance(Number(block) * slots + slot, site);
  }
};

/// Group after group of `blocks` blocks each.
template <unsigned blocks, class Inner, class Outer>
struct GroupedWalk {
  template <class Strides>
  __forceinline__ static constexpr bool is_even(Index) {
    return false;
  }

  __forceinline__ static bool find(unsigned block, int slots, int slot, Site& site) {
    const bool inside = Inner::find(block % blocks, slots, slot, site);
    return Outer::advance(block / blocks, site) && inside;
  }
};

}  // namespace weft::device
