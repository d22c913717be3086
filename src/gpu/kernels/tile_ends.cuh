#pragma once

#include "access.cuh"
#include "walk.cuh"

// Where the lines of a tile come from and go to. `visit(slot, work)` calls `work(line)` unless the
// slot lies beyond the last line. `entry` is the member of a summed group, or the field. All
// threads call `open()` after their last use of the work area, and before they put a result.

namespace weft::device {

/// The thread's number, read anew. The compiler then cannot hoist all that follows from it out of a
/// loop, which would take more registers than there are.
__forceinline__ unsigned fresh_thread_number() {
  unsigned number;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(number));
  return number;
}

template <class Tile>
__forceinline__ bool is_idle() {
  constexpr int busy = Tile::lines * Tile::threads;
  return Tile::block_threads > busy && threadIdx.x >= busy;
}

template <class Tile>
__forceinline__ bool find_line(unsigned block, int slot, int entry, Site& site) {
  constexpr unsigned slots = Tile::folded ? Tile::lines / 2 : Tile::lines;
  bool found = Tile::Order::find(block, slots, Tile::folded ? slot % slots : slot, site);
  if constexpr (Tile::folded) found &= Tile::Folding::place(site.at[Tile::axis], slot >= slots);
  site.at[0] = site.at[0] * Tile::members + entry;
  return found;
}

template <class Tile, class Side>
struct GlobalEnd {
  const Arguments& arguments;
  unsigned block;
  int entry;

  __forceinline__ void open() const {}
  template <class Work>
  __forceinline__ void visit(int slot, Work work) const {
    Site site;
    if (find_line<Tile>(block, slot, entry, site))
      work(GlobalLine<Side, Tile::axis>{arguments, site});
  }
};

/// Sends to the L2 cache what a transform would read.
template <class Line>
struct PrefetchedLine {
  static constexpr bool pairs = Line::pairs;
  static constexpr bool linked = false;
  const Line& line;
  const Site& site;

  __forceinline__ Complex get(Coordinate index) const {
    asm volatile("prefetch.L2 [%0];" ::"l"(line.address(index)));
    return {};
  }
  __forceinline__ Complex get_pair(Coordinate index) const { return get(index); }
};

/// Adds up the members of a group, in order, and stores the sum with the last. A thread puts the
/// same points in the same order for each member, so it numbers its sums by that order.
template <class Line, int members>
struct SumLine {
  static constexpr bool pairs = false;
  static constexpr bool linked = false;
  const Line& line;
  const Site& site;
  int member;
  typename Line::Value* sums;
  mutable int next;

  template <class Result>
  __forceinline__ void put(Coordinate index, const Result& result) const {
    auto& sum = sums[next++];
    const auto value = as<typename Line::Value>(line.operate(index, result));
    sum = member == 0 ? value : sum + value;
    if (member == members - 1) line.store_sum(index, sum);
  }
};

/// Lets the compiler know the numbers of the next sums, which keeps them in registers.
template <class Line>
__forceinline__ void start_results(const Line&, int) {}
template <class Line, int members>
__forceinline__ void start_results(const SumLine<Line, members>& line, int number) {
  line.next = number;
}

template <class Tile, class Side>
struct SumEnd {
  GlobalEnd<Tile, Side> end;
  typename Side::Value* sums;

  __forceinline__ void open() const {}
  template <class Work>
  __forceinline__ void visit(int slot, Work work) const {
    end.visit(slot, [&](const GlobalLine<Side, Tile::axis>& line) {
      work(SumLine<GlobalLine<Side, Tile::axis>, Tile::members>{line, line.site, end.entry, sums,
                                                                0});
    });
  }
};

template <class Value>
struct HeldLine {
  static constexpr bool pairs = false;
  static constexpr bool linked = false;
  Value* values;
  Site site;

  __forceinline__ Value get(int index) const { return values[index]; }
  __forceinline__ void put(int index, Value value) const { values[index] = value; }
};

/// Lines of `count` values in shared memory, from byte `start` on, one set for each field. All
/// slots have one.
template <class Tile, class Value, int count, int start>
struct HeldEnd {
  unsigned block;
  int entry;
  int field;

  __forceinline__ Value* line(int slot) const {
    return reinterpret_cast<Value*>(shared_memory + start) +
           (field * Tile::lines + slot) * (count | 1);
  }
  __forceinline__ void open() const {}
  template <class Work>
  __forceinline__ void visit(int slot, Work work) const {
    Site site;
    find_line<Tile>(block, slot, entry, site);
    work(HeldLine<Value>{line(slot), site});
  }
};

}  // namespace weft::device
