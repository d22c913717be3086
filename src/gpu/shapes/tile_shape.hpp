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

/// The parameters of kernels/tile_kernel.cuh.
struct TileShape {
  Factoring factoring;
  Index lines = 1;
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
  int resident_blocks = 1;
  /// Neighbouring blocks start together, as a cluster, so that they share pages of DRAM.
  bool paired_blocks = false;

  Index block_threads() const { return lines * factoring.threads; }
  Index blocks() const { return (walk.count + lines - 1) / lines; }
};

/// Two sections in one launch. The second reads what the first writes.
struct TilePair {
  std::array<Section, 2> sections;
  std::array<TileShape, 2> shapes;
  Index shared_bytes = 0;
  int resident_blocks = 1;

  TilePair(std::array<Section, 2> both, std::array<TileShape, 2> tiles)
      : sections(std::move(both)),
        shapes(std::move(tiles)),
        shared_bytes(std::max(shapes[0].shared_bytes, shapes[1].shared_bytes)),
        resident_blocks(std::min(shapes[0].resident_blocks, shapes[1].resident_blocks)) {}

  Index block_threads() const {
    return std::max(shapes[0].block_threads(), shapes[1].block_threads());
  }
};

/// For a tile that shares its launch with another.
struct TileWishes {
  /// The most values per thread, or 0.
  Index values = 0;
  /// The threads of the block, or 0.
  Index threads = 0;
  /// One of its sides lies in the L2 cache, where more blocks matter more than long runs.
  bool cached = false;
  /// The lines of the tile, or 0. They come with `values`, which is then no mere limit.
  Index lines = 0;
  /// Each thread makes do with the registers that its values need.
  bool lean = false;
};

/// For a section with one transform or a convolution. Nothing if a length has too large a factor,
/// or a line does not fit on the chip. The digits of `variant` in base 3 change, from the lowest,
/// the values per thread, the lines per tile and the blocks per multiprocessor.
std::optional<TileShape> choose_tile(const Section& section, const GpuProperties& gpu, int variant,
                                     const TileWishes& wishes = {});

}  // namespace weft::detail
