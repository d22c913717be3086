#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "device/cuda/driver.hpp"
#include "gpu/shapes/radices.hpp"
#include "gpu/shapes/walk.hpp"
#include "gpu/stage/section.hpp"

namespace weft::detail {

/// The first architecture with clusters of blocks, and the one on which their use was tuned.
inline constexpr int hopper = 90;

/// Of a cache line, and of all banks of shared memory together.
inline constexpr Index cache_line_bytes = 128;
/// The least that the caches move.
inline constexpr Index sector_bytes = 32;

/// The parameters of kernels/tile_kernel.cuh.
struct TileShape {
  /// Of its passes, which make a convolution with a chirp if it is `chirped`.
  Index points = 1;
  bool chirped = false;
  Factoring factoring;
  Index lines = 1;
  /// The second half of its lines are the mirror images of the first.
  bool folded = false;
  /// Complex values from one line to the next in shared memory.
  Index pitch = 0;
  /// Whether neighbours in memory belong to different lines, on each side.
  bool across_in = false;
  bool across_out = false;
  /// The lines of a tile along the destination's fastest axis, if that is not the source's.
  Index turn = 1;
  Walk walk;
  /// The middle of a convolution stays in registers.
  bool fused = false;
  /// Bytes into shared memory, or -1.
  Index work = -1;
  Index staged_in = -1;
  Index staged_out = -1;
  Index held = -1;
  Index shared_bytes = 0;
  /// What a thread is expected to need.
  Index registers = 0;
  int resident_blocks = 1;
  /// Of the shortest run of memory that its threads read or write together.
  Index run_bytes = 0;
  /// How many blocks later the one comes whose source a block prefetches, or 0.
  Index ahead = 0;
  /// Neighbouring blocks start together, as a cluster, so that they share pages of DRAM.
  bool paired_blocks = false;

  bool across() const { return across_in || across_out; }
  bool staged() const { return staged_in >= 0 || staged_out >= 0; }
  Index block_threads() const { return lines * factoring.threads; }
  /// The lines that take a number of the walk.
  Index slots() const { return folded ? lines / 2 : lines; }
  Index blocks() const { return ceil_div(walk.count, slots()); }
};

/// Two sections in one launch. The second reads what the first writes.
struct TilePair {
  std::array<Section, 2> sections;
  std::array<TileShape, 2> shapes;
  Index shared_bytes = 0;
  /// 0 if they do not fit together.
  int resident_blocks = 0;

  TilePair(std::array<Section, 2> both, std::array<TileShape, 2> tiles, const GpuProperties& gpu);

  Index block_threads() const {
    return std::max(shapes[0].block_threads(), shapes[1].block_threads());
  }
};

/// For a tile that shares its launch with another. It names its values, and its lines or threads.
struct TileWishes {
  /// About the most for a thread.
  Index values = 0;
  Index lines = 0;
  /// About the most for the block.
  Index threads = 0;
  /// The registers that a thread gets beyond those that it cannot do without, in steps of 8 or
  /// more.
  Index spare = 2;
};

/// Whether the tiles of a level hold sublines together with their mirror images.
bool folds(const Section& section);

/// For a section with one transform or a convolution. Nothing if
/// a line does not fit on the chip. The digits of `variant` in base 3 change, from the lowest,
/// the values per thread, the lines per tile and the blocks per multiprocessor.
std::optional<TileShape> choose_tile(const Section& section, const GpuProperties& gpu, int variant,
                                     const TileWishes& wishes = {});

}  // namespace weft::detail
