#pragma once

#include "access.cuh"
#include "walk.cuh"

// Where the lines of a tile come from and go to. `visit(slot, work)` calls `work(line)` unless the
// slot lies beyond the last line. `entry` is the member of a summed group, or the field. All
// threads call `open()` after their last use of the work area, and before they put a result.

namespace weft::device {

template <class Tile>
__forceinline__ bool is_idle() {
  constexpr int busy = Tile::lines * Tile::threads;
  return Tile::block_threads > busy && threadIdx.x >= busy;
}

template <class Tile>
__forceinline__ bool find_line(unsigned block, int slot, int entry, Site& site) {
  const bool found = Tile::Order::find(block, Tile::lines, slot, site);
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
      with_line<Side, Tile::axis>(arguments, site, work);
  }
};

template <class Value>
struct HeldLine {
  static constexpr bool pairs = false;
  Value* values;
  Site site;

  __forceinline__ Value get(int index) const { return values[index]; }
  __forceinline__ void put(int index, Value value) const { values[index] = value; }
};

/// Lines of `count` values in shared memory, from byte `start` on, one set for each field.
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
    if (find_line<Tile>(block, slot, entry, site)) work(HeldLine<Value>{line(slot), site});
  }
};

/// Calls `work(round, slot, index)` so that neighbouring threads get neighbours along the lines, or
/// `across` them.
template <class Tile, int count, bool across, class Work>
__forceinline__ void each_point(Work work) {
  constexpr int threads = Tile::lines * Tile::threads, points = Tile::lines * count;
  if (is_idle<Tile>()) return;
#pragma unroll
  for (int round = 0; round * threads < points; ++round) {
    const unsigned point = threadIdx.x + round * threads;
    if ((round + 1) * threads > points && point >= points) break;
    work(round, across ? point % Tile::lines : point / count,
         across ? point / Tile::lines : point % count);
  }
}

/// All loads are under way before the first store waits for one.
template <class Tile, class Value, int count, bool across, class From, class To>
__forceinline__ void copy_lines(const From& from, const To& to) {
  Value values[(count + Tile::threads - 1) / Tile::threads];
  each_point<Tile, count, across>([&](int round, int slot, int index) {
    from.visit(slot, [&](const auto& line) { values[round] = as<Value>(line.get(index)); });
  });
  each_point<Tile, count, across>([&](int round, int slot, int index) {
    to.visit(slot, [&](const auto& line) { line.put(index, values[round]); });
  });
}

}  // namespace weft::device
