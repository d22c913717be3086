#pragma once

#include "tile_kernel.cuh"

// Two tile kernels in one launch, so that the second finds each plane still in the L2 cache. A
// block runs one tile of either, and those of the second trail by `Planes::lead` blocks.
//
// CUDA may start blocks in any order, so each takes its number from a counter when it starts. It
// waits only for lower numbers, which belong to blocks that are running or done.
//
// Each plane has a counter of finished lines. No counter is ever reset: the tickets tell how many
// calls came before.

namespace weft::device {

template <class Planes>
struct PlaneKernel {
  using First = typename Planes::First;
  using Second = typename Planes::Second;
  static constexpr unsigned long long firsts = Planes::first_blocks,
                                      all = firsts + Planes::second_blocks;
  const Arguments& arguments;

  struct Ticket {
    unsigned number;
    unsigned call;
  };

  __forceinline__ Ticket draw() const {
    __shared__ Ticket ticket;
    if (threadIdx.x == 0) {
      const auto count = atomicAdd(arguments.pointer<unsigned long long>(Planes::tickets), 1);
      ticket = {unsigned(count % all), unsigned(count / all)};
    }
    __syncthreads();
    return ticket;
  }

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
    return {arguments.pointer<unsigned>(Planes::counters) + plane * Planes::spacing,
            plane < Planes::count && begin < end ? int(end - begin) : 0};
  }

  __forceinline__ void lead(unsigned block) const {
    TileKernel<First>{arguments, block}.run();
    __syncthreads();
    const Share share = share_of<First, Planes::first_lines>(block);
    if (share.lines > 0) add_released(share.counter, share.lines);
  }

  __forceinline__ void trail(unsigned block, unsigned call) const {
    if (const Share share = share_of<Second, Planes::second_lines>(block); share.lines > 0) {
      while (read_acquired(share.counter) != (call + 1) * Planes::first_lines) __nanosleep(100);
    }
    __syncthreads();
    TileKernel<Second>{arguments, block}.run();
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
  __forceinline__ static unsigned firsts_before(unsigned number) {
    if (number <= Planes::lead) return number;
    return unsigned(min(Planes::lead + (number - Planes::lead) * firsts / all, firsts));
  }

  __forceinline__ void run() const {
    const Ticket ticket = draw();
    const unsigned before = firsts_before(ticket.number);
    if (firsts_before(ticket.number + 1) > before) {
      lead(before);
    } else {
      trail(ticket.number - before, ticket.call);
    }
  }
};

}  // namespace weft::device
