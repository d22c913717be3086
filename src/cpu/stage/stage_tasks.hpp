#pragma once

#include "cpu/memory/blocks.hpp"
#include "cpu/stage/chain.hpp"
#include "cpu/stage/shapes.hpp"

namespace weft::detail::cpu {

/// The largest block that is worth keeping between two transforms.
inline constexpr Index plane_bytes = 5 << 20;

/// How a stage is cut into blocks. Threads take whole blocks if there are enough. Otherwise they
/// share each pass of each block.
struct StageTasks {
  StageTasks(const Stage& stage, const std::vector<ChainLink>& chain, const Shapes& shapes,
             int most_threads);

  /// The extents of a block of `box`, which is that of some link.
  Indices block_of(const Box& box) const;

  /// The most data that any link reads or writes.
  Index bytes;
  /// The axes of the source and of the scratch buffers, fastest first.
  Indices order;
  AxisSet whole;
  /// The fewest lines that a block should have.
  Index tile_lines = max_lanes;
  Cuts cuts;
  Indices block_extents;
  /// If not 0, a task is several blocks, each of this many batch entries.
  Index batch_step = 0;
  /// The axis along which one block follows another.
  int next_axis = 0;
  int threads;
  bool shared;
  /// Each thread has whole batch entries, so that none hands data to another.
  bool alone = true;
  /// Traffic runs on from block to block, so a thread takes one of this many runs of them at a
  /// time.
  Index chunks;

 private:
  bool gains_by_sharing(Index point_bytes, Index passes, const Shapes& shapes) const;
};

}  // namespace weft::detail::cpu
