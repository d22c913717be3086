#pragma once

#include "tile_kernel.cuh"

// Two tile kernels in one launch, so that the second finds the results of the first in the L2
// cache. The lines fall into groups, such as planes, that depend on no other. A group waits between
// its two transforms in one of `Link::slots` slots of a ring, and the tiles of the second transform
// trail by `Link::lead` tiles.
//
// CUDA may start blocks in any order, so each takes its number from a counter when it starts. It
// waits only for lower numbers, which belong to blocks that are running or done.
//
// Each group counts its finished tiles. No counter is ever reset: the tickets tell how many calls
// came before.

namespace weft::device {

__forceinline__ unsigned read_relaxed(const unsigned* counter) {
  unsigned value;
  asm volatile("ld.relaxed.gpu.u32 %0, [%1];" : "=r"(value) : "l"(counter) : "memory");
  return value;
}

__forceinline__ unsigned read_acquired(const unsigned* counter) {
  unsigned value;
  asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(value) : "l"(counter) : "memory");
  return value;
}

__forceinline__ void add_released(unsigned* counter) {
  asm volatile("red.release.gpu.add.u32 [%0], 1;" ::"l"(counter) : "memory");
}

template <class Link, int step>
struct RingLine {
  using Value = typename Link::Value;
  static constexpr bool pairs = false;
  static constexpr bool linked = true;
  Value* first;
  Site site;
  /// The point at `first`.
  int anchor;

  __forceinline__ Value get(int index) const { return first[(index - anchor) * step]; }
  __forceinline__ void put(int index, Value value) const { first[(index - anchor) * step] = value; }
};

template <class Link, int step>
__forceinline__ RingLine<Link, step> starting_at(const RingLine<Link, step>& line,
                                                 Coordinate index) {
  return {line.first + index * step, line.site, int(index)};
}

/// A tile's lines in a slot of the ring. It may write them once `readers` has come to `finished`.
template <class Link, class Tile, int step, int subline_step>
struct RingEnd {
  static constexpr int entry = 0;
  typename Link::Value* slot_start;
  unsigned block;
  const unsigned* readers;
  unsigned finished;
  unsigned seen;

  __forceinline__ void open() const {
    for (unsigned count = seen; count != finished; count = read_relaxed(readers)) __nanosleep(40);
  }
  template <class Work>
  __forceinline__ void visit(int slot, Work work) const {
    Site site;
    if (!find_line<Tile>(block, slot, 0, site)) return;
    work(RingLine<Link, step>{slot_start + (site.link + site.at[Tile::axis] * subline_step), site});
  }
};

template <class Link>
struct LinkedKernel {
  using First = typename Link::First;
  using Second = typename Link::Second;
  static constexpr unsigned both = Link::first_blocks + Link::second_blocks;
  static constexpr unsigned long long firsts = 1ULL * Link::groups * Link::first_blocks,
                                      all = 1ULL * Link::groups * both;
  const Arguments& arguments;

  struct Task {
    bool leads;
    unsigned block;
    /// What every counter held when this call started.
    unsigned count;
  };

  __forceinline__ unsigned* counter(unsigned group) const {
    return arguments.pointer<unsigned>(Link::counters) + group * Link::spacing;
  }
  __forceinline__ auto* slot_of(unsigned group) const {
    return arguments.pointer<typename Link::Value>(Link::ring) +
           Index(group % Link::slots) * Link::slot_values;
  }

  /// After the lead, the two kinds of tile alternate in the ratio of their numbers.
  __forceinline__ static unsigned firsts_before(unsigned number) {
    if (number <= Link::lead) return number;
    return unsigned(
        min(Link::lead + 1ULL * (number - Link::lead) * Link::first_blocks / both, firsts));
  }

  /// A tile of the second transform also waits for its group.
  __forceinline__ Task draw() const {
    const auto ticket = atomicAdd(arguments.pointer<unsigned long long>(Link::tickets), 1);
    const unsigned number = ticket % all, before = firsts_before(number);
    const unsigned count = unsigned(ticket / all) * both;
    if (firsts_before(number + 1) > before) return {true, before, count};
    const unsigned* finished = counter((number - before) / Link::second_blocks);
    while (read_acquired(finished) - count < Link::first_blocks) __nanosleep(40);
    return {false, number - before, count};
  }

  __forceinline__ void lead(const Task& task) const {
    const unsigned group = task.block / Link::first_blocks;
    const TileKernel<First> tile{arguments, task.block};
    Complex values[First::registers] = {};
    tile.gather(tile.source(0), values);
    if constexpr (Link::in_place) {
      tile.scatter(0, tile.destination(0), values);
    } else {
      const bool reused = group >= Link::slots;
      const unsigned* readers = counter(reused ? group - Link::slots : 0);
      const unsigned finished = task.count + both;
      const RingEnd<Link, First, Link::first_step, Link::first_subline_step> ring{
          slot_of(group), task.block, readers, finished, reused ? read_relaxed(readers) : finished};
      tile.scatter(0, ring, values);
    }
    __syncthreads();
    if (threadIdx.x == 0) add_released(counter(group));
  }

  __forceinline__ void trail(const Task& task) const {
    const unsigned group = task.block / Link::second_blocks;
    const TileKernel<Second> tile{arguments, task.block};
    Complex values[Second::registers] = {};
    if constexpr (Link::in_place) {
      tile.gather(tile.source(0), values);
    } else {
      using Ring = RingEnd<Link, Second, Link::second_step, Link::second_subline_step>;
      tile.gather(Ring{slot_of(group), task.block}, values);
    }
    tile.scatter(0, tile.destination(0), values);
    // Every thread has used what it loaded, so the slot may be written again.
    if constexpr (!Link::in_place) __syncthreads();
    if (threadIdx.x == 0) atomicAdd(counter(group), 1);
  }

  __forceinline__ void run() const {
    __shared__ Task drawn;
    if (threadIdx.x == 0) drawn = draw();
    __syncthreads();
    const Task task = drawn;
    task.leads ? lead(task) : trail(task);
  }
};

}  // namespace weft::device
