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
//   aligned           the word that says whether whole accesses are aligned, or -1 if they are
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

/// One line of a side in global memory, with its operations.
template <class Side, int axis, bool aligned>
struct GlobalLine {
  using Value = typename Side::Value;
  static constexpr bool pairs = Side::pairs;

  const Arguments& arguments;
  Site site;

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

  __forceinline__ Value* address(Coordinate index) const {
    Site place = site.with(axis, index);
    place.at[0] /= Side::group;
    return locate<Side>(arguments, place);
  }
};

/// Branches on the alignment once, outside the loop in `work`, so that its accesses overlap.
template <class Side, int axis, class Work>
__forceinline__ void with_line(const Arguments& arguments, const Site& site, Work work) {
  if constexpr (Side::aligned >= 0) {
    if (arguments.integer(Side::aligned) == 0) {
      return work(GlobalLine<Side, axis, false>{arguments, site});
    }
  }
  work(GlobalLine<Side, axis, true>{arguments, site});
}

}  // namespace weft::device
