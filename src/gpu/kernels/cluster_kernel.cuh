#pragma once

#include "tile_kernel.cuh"

// A cluster of `Cluster::size` blocks takes one group of lines, such as a plane, through two
// transforms, so the group crosses device memory and the L2 cache once each way. Each block runs
// one tile of `First`, stores the results in the shared memory of the blocks that need them, and
// runs one tile of `Second`.
//
// A block's part of the group starts `held` bytes into its shared memory, over the work area of its
// tiles. The points of a line of the second tile are `first_step` values apart, and its lines
// `second_step`. From one result of the first tile to the next, the number of that line grows by
// `line_step`.

namespace weft::device {

/// A cluster of one block is no cluster to CUDA, and runs on any GPU.
template <int size>
__forceinline__ void sync_cluster() {
  if constexpr (size == 1) {
    __syncthreads();
  } else {
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
  }
}

/// The same, but it completes only the accesses to the block's own shared memory, which is cheaper.
template <int size>
__forceinline__ void sync_cluster_after_local_use() {
  if constexpr (size > 1 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208) {
    asm volatile(
        "fence.release.sync_restrict::shared::cta.cluster;"
        "barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::
            : "memory");
  } else {
    sync_cluster<size>();
  }
}

/// A line of the first tile, which is put, or of the second, which is got.
template <class Cluster>
struct ClusterLine {
  using Value = typename Cluster::Value;
  using Second = typename Cluster::Second;
  static constexpr bool pairs = false;
  static constexpr bool linked = true;
  int slot;
  Site site;

  __forceinline__ static Value* address(unsigned point, unsigned second_slot) {
    return reinterpret_cast<Value*>(shared_memory + Cluster::held) +
           (point * Cluster::first_step + second_slot * Cluster::second_step);
  }

  __forceinline__ void put(Coordinate index, Value value) const {
    constexpr unsigned slots = Second::folded ? Second::lines / 2 : Second::lines;
    const unsigned link = site.link + site.at[Cluster::First::axis] * Cluster::subline_step;
    unsigned half = 0;
    if constexpr (Second::folded) half = Second::Folding::find(index) ? slots : 0;
    const unsigned line = link % (slots * Cluster::size) + unsigned(index) * Cluster::line_step;
    const unsigned point = link / (slots * Cluster::size);
    Value* remote = address(point, (Cluster::size > 1 ? line % slots : line) + half);
    if constexpr (Cluster::size > 1) {
      asm("mapa.u64 %0, %1, %2;" : "=l"(remote) : "l"(remote), "r"(line / slots));
    }
    *remote = value;
  }
  __forceinline__ Value get(unsigned index) const { return *address(index, slot); }
};

template <class Cluster, class Tile>
struct ClusterEnd {
  /// This also proves that the other blocks have started.
  __forceinline__ void open() const { sync_cluster_after_local_use<Cluster::size>(); }

  template <class Work>
  __forceinline__ void visit(int slot, Work work) const {
    Site site;
    if (find_line<Tile>(blockIdx.x, slot, 0, site)) work(ClusterLine<Cluster>{slot, site});
  }
};

template <class Cluster>
struct ClusterKernel {
  using First = typename Cluster::First;
  using Second = typename Cluster::Second;
  const Arguments& arguments;

  __forceinline__ void run() const {
    const TileKernel<First> first{arguments, blockIdx.x};
    Complex inputs[First::registers] = {};
    first.gather(first.source(0), inputs);
    // The blocks of a cluster wait for each other's loads, so those of a later one start now.
    if constexpr (First::ahead > 0) first.prefetch(blockIdx.x + First::ahead, 0);
    first.template finish<typename First::First>(inputs, ClusterEnd<Cluster, First>{});
    sync_cluster<Cluster::size>();

    const TileKernel<Second> second{arguments, blockIdx.x};
    Complex values[Second::registers] = {};
    second.template enter<typename Second::First>(ClusterEnd<Cluster, Second>{}, values);
    __syncthreads();
    second.scatter(0, second.destination(0), values);
  }
};

}  // namespace weft::device
