#pragma once

#include "tile_kernel.cuh"

// A cluster of `Cluster::size` blocks takes one plane through both of its transforms, so the plane
// crosses device memory and the L2 cache once each way. Each block runs one tile of `First`, stores
// the results in the shared memory of the blocks that need them, and runs one tile of `Second`.
//
// A block's part of the plane starts `held` bytes into its shared memory, over the work area of its
// tiles. Lines of the first tile are `first_step` values apart, and of the second `second_step`.

namespace weft::device {

__forceinline__ void sync_cluster() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

/// The same, but it completes only the accesses to the block's own shared memory, which is cheaper.
__forceinline__ void sync_cluster_after_local_use() {
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
  asm volatile(
      "fence.release.sync_restrict::shared::cta.cluster;"
      "barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::
          : "memory");
#else
  sync_cluster();
#endif
}

/// A line of the first tile, which is put, or of the second, which is got.
template <class Cluster>
struct ClusterLine {
  using Value = typename Cluster::First::First::Out;
  static constexpr bool pairs = false;
  int slot;
  Site site;

  __forceinline__ static Value* address(unsigned first_line, unsigned second_slot) {
    return reinterpret_cast<Value*>(shared_memory + Cluster::held) +
           (first_line * Cluster::first_step + second_slot * Cluster::second_step);
  }

  __forceinline__ void put(unsigned index, Value value) const {
    constexpr unsigned lines = Cluster::Second::lines;
    const unsigned line = blockIdx.x % Cluster::size * Cluster::First::lines + slot;
    Value* remote;
    asm("mapa.u64 %0, %1, %2;"
        : "=l"(remote)
        : "l"(address(line, index % lines)), "r"(index / lines));
    *remote = value;
  }
  __forceinline__ Value get(unsigned index) const { return *address(index, slot); }
};

template <class Cluster, class Tile>
struct ClusterEnd {
  /// This also proves that the other blocks have started.
  __forceinline__ void open() const { sync_cluster_after_local_use(); }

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

  /// The blocks of a cluster wait for each other's loads, so the source of a later block is sent
  /// to the L2 cache now, if its lines are contiguous.
  __forceinline__ void prefetch(unsigned block) const {
    using Side = typename First::Source;
    constexpr Index bytes = First::First::InWindow::size * sizeof(typename Side::Value);
    if constexpr (Side::Cuts::whole && !Side::raw && Side::Strides::at(First::axis) == 1 &&
                  bytes >= 32) {
      Site site;
      if (threadIdx.x >= First::lines || !find_line<First>(block, threadIdx.x, 0, site)) return;
      const Index line = reinterpret_cast<Index>(locate<Side>(arguments, site));
      const Index start = (line + 15) & -16, end = (line + bytes) & -16;
      asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(start),
                   "r"(int(end - start)));
    }
  }

  __forceinline__ void run() const {
    const TileKernel<First> first{arguments, blockIdx.x};
    Complex inputs[First::registers] = {};
    first.gather(0, inputs);
    prefetch(blockIdx.x + Cluster::ahead);
    first.template finish<typename First::First>(inputs, ClusterEnd<Cluster, First>{});
    sync_cluster();

    const TileKernel<Second> second{arguments, blockIdx.x};
    Complex values[Second::registers] = {};
    second.template enter<typename Second::First>(ClusterEnd<Cluster, Second>{}, values);
    __syncthreads();
    second.scatter(0, values);
  }
};

}  // namespace weft::device
