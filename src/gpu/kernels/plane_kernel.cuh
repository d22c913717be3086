#pragma once

#include "tile_kernel.cuh"

// Two tile kernels in one launch, so that the second finds each plane still in the L2 cache. A
// block runs one tile of either, and those of the second trail by `Planes::lead` blocks. Blocks
// start in the order of their numbers, so one that waits does so only for blocks that are running.
//
// Each plane has a counter of finished lines. The last line to finish sets it back to zero.

namespace weft::device {

template <class Planes>
struct PlaneKernel {
  const Arguments& arguments;

  /// The lines that a block has in one of its planes, a plane for each of its first threads.
  struct Share {
    unsigned* counter;
    int lines;
  };

  template <class Tile, Index plane_lines>
  __forceinline__ Share share_of(unsigned block) const {
    const Index first = Index(block) * Tile::lines;
    const Index plane = first / plane_lines + threadIdx.x;
    const Index begin = max(first, plane * plane_lines);
    const Index end = min(first + Tile::lines, (plane + 1) * plane_lines);
    return {arguments.pointer<unsigned>(Planes::counters) + plane,
            plane < Planes::count && begin < end ? int(end - begin) : 0};
  }

  __forceinline__ void lead(unsigned block) const {
    using Tile = typename Planes::First;
    if (threadIdx.x >= Tile::lines * Tile::threads) return;
    TileKernel<Tile>{arguments, block}.run();
    __syncthreads();
    const Share share = share_of<Tile, Planes::first_lines>(block);
    if (share.lines > 0) add_released(share.counter, share.lines);
  }

  __forceinline__ void trail(unsigned block) const {
    using Tile = typename Planes::Second;
    if (threadIdx.x >= Tile::lines * Tile::threads) return;
    if (const Share share = share_of<Tile, Planes::second_lines>(block); share.lines > 0) {
      while (read_acquired(share.counter) < Planes::first_lines) __nanosleep(100);
    }
    __syncthreads();
    TileKernel<Tile>{arguments, block}.run();
    if (const Share share = share_of<Tile, Planes::second_lines>(block); share.lines > 0) {
      const unsigned done = atomicAdd(share.counter, share.lines) + share.lines;
      if (done == Planes::first_lines + Planes::second_lines) *share.counter = 0;
    }
  }

  __forceinline__ static void add_released(unsigned* counter, unsigned value) {
    asm volatile("red.release.gpu.add.u32 [%0], %1;" ::"l"(counter), "r"(value) : "memory");
  }

  __forceinline__ static unsigned read_acquired(const unsigned* counter) {
    unsigned value;
    asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(value) : "l"(counter) : "memory");
    return value;
  }

  /// After the lead, the two kinds of block alternate in the ratio of their numbers.
  __forceinline__ void run() const {
    constexpr unsigned long long firsts = Planes::first_blocks,
                                 all = firsts + Planes::second_blocks;
    const auto firsts_before = [&](unsigned block) {
      if (block <= Planes::lead) return block;
      return unsigned(min(Planes::lead + (block - Planes::lead) * firsts / all, firsts));
    };
    const unsigned before = firsts_before(blockIdx.x);
    if (firsts_before(blockIdx.x + 1) > before) {
      lead(before);
    } else {
      trail(blockIdx.x - before);
    }
  }
};

}  // namespace weft::device
