#pragma once

#include "memory.cuh"

// A `Side` describes the pieces that a kernel reads or writes:
//   Value             their element
//   Operations        what is done to each element, after the load or before the store
//   Strides           per axis, or -1 where the pieces differ
//   Cuts              a `Grid` whose cells each lie in one piece
//   cell_table        the word of a table with, per cell: pointer number, offset, strides
//   pointers          the first word of the pointers or, if `indirect`, that of their table
//   separate          each batch entry has a pointer of its own
//   aligned           whole accesses are aligned
//   pairs             neighbours along the line are one access
//   caching           of its accesses
//   raw               the operations make the access themselves
//   group, accumulate what a destination sums

namespace weft::device {

/// One `List` of cuts per axis.
template <class... Cuts>
struct Grid {
  static constexpr bool whole = (0 + ... + Cuts::size) == 0;

  __forceinline__ static int cell(const Site& site) {
    int result = 0;
    int axis = 0;
    ((result = result * (Cuts::size + 1) + Cuts::rank(site.at[axis++])), ...);
    return result;
  }
};

template <class Strides>
__forceinline__ Index offset_of(const Site& site) {
  Index offset = 0;
#pragma unroll
  for (int axis = 0; axis < dimensions; ++axis) offset += site.at[axis] * Strides::at(axis);
  return offset;
}

template <class Side>
__forceinline__ auto* locate(const Arguments& arguments, const Site& site) {
  int number = Side::separate ? site.at[0] : 0;
  Index offset = 0;
  if constexpr (Side::Cuts::whole) {
    offset = offset_of<typename Side::Strides>(site);
  } else {
    const Index* cell =
        arguments.pointer<Index>(Side::cell_table) + Side::Cuts::cell(site) * (dimensions + 2);
    number += fetch(cell);
    offset = fetch(cell + 1);
#pragma unroll
    for (int axis = 0; axis < dimensions; ++axis) {
      const Index stride = Side::Strides::at(axis);
      offset += site.at[axis] * (stride >= 0 ? stride : fetch(cell + 2 + axis));
    }
  }
  using Value = typename Side::Value;
  if constexpr (Side::indirect) {
    return reinterpret_cast<Value*>(fetch(arguments.pointer<Index>(Side::pointers) + number)) +
           offset;
  } else {
    return arguments.pointer<Value>(Side::pointers + number) + offset;
  }
}

/// One line of a side in global memory, with its operations. If it is `anchored`, its addresses
/// count from that of one point, which gives a thread's accesses constant offsets.
template <class Side, int axis, bool anchored = false>
struct GlobalLine {
  using Value = typename Side::Value;
  static constexpr bool pairs = Side::pairs;
  static constexpr bool aligned = Side::aligned;
  /// A linked line holds one subline of a long line, not all of it.
  static constexpr bool linked = false;

  const Arguments& arguments;
  Site site;
  Coordinate anchor;
  Value* anchor_address;

  __forceinline__ auto get(Coordinate index) const {
    Value value{};
    if constexpr (!Side::raw) value = read<aligned, Side::caching>(address(index));
    return operate(index, value);
  }

  __forceinline__ Complex get_pair(Coordinate index) const {
    const auto pair =
        read<aligned, Side::caching>(reinterpret_cast<const Pair<Value>*>(address(index)));
    return {as<Real>(operate(index, pair.x)), as<Real>(operate(index + 1, pair.y))};
  }

  template <class Result>
  __forceinline__ void put(Coordinate index, const Result& result) const {
    store(index, as<Value>(operate(index, result)));
  }

  __forceinline__ void put_pair(Coordinate index, Complex results) const {
    const Pair<Value> pair{as<Value>(operate(index, results.x)),
                           as<Value>(operate(index + 1, results.y))};
    write<aligned, Side::caching>(reinterpret_cast<Pair<Value>*>(address(index)), pair);
  }

  template <class Operand>
  __forceinline__ auto operate(Coordinate index, const Operand& operand) const {
    return Side::Operations::apply(arguments, site.with(axis, index), operand);
  }

  /// One thread stores all members of a group, in order, so a sum is repeatable.
  __forceinline__ void store(Coordinate index, Value value) const {
    if constexpr (Side::group > 1 || Side::accumulate) {
      const bool first = site.with(axis, index).at[0] % Side::group == 0;
      if (Side::accumulate || !first) value = read<aligned>(address(index)) + value;
    }
    if constexpr (!Side::raw) write<aligned, Side::caching>(address(index), value);
  }

  /// The sum over a whole group.
  __forceinline__ void store_sum(Coordinate index, Value sum) const {
    if constexpr (Side::accumulate) sum = read<aligned>(address(index)) + sum;
    if constexpr (!Side::raw) write<aligned, Side::caching>(address(index), sum);
  }

  __forceinline__ Value* address(Coordinate index) const {
    if constexpr (anchored) return anchor_address + Index(index - anchor) * Side::Strides::at(axis);
    Site place = site.with(axis, index);
    place.at[0] /= Side::group;
    return locate<Side>(arguments, place);
  }
};

/// The same line for a thread that starts at this point.
template <class Line>
__forceinline__ const Line& starting_at(const Line& line, Coordinate) {
  return line;
}
template <class Side, int axis>
__forceinline__ auto starting_at(const GlobalLine<Side, axis>& line, Coordinate index) {
  if constexpr (Side::Cuts::whole) {
    return GlobalLine<Side, axis, true>{line.arguments, line.site, index, line.address(index)};
  } else {
    return line;
  }
}

}  // namespace weft::device
