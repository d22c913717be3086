#pragma once

#include <optional>

#include "device/cuda/driver.hpp"
#include "gpu/radices.hpp"
#include "gpu/section.hpp"
#include "gpu/walk.hpp"

namespace weft::detail {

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

  Index block_threads() const { return lines * factoring.threads; }
  Index blocks() const { return (walk.count + lines - 1) / lines; }
};

/// For a tile that shares its launch with another.
struct TileWishes {
  /// The most values per thread, or 0.
  Index values = 0;
  /// The threads of the block, or 0.
  Index threads = 0;
  /// One of its sides lies in the L2 cache, where more blocks matter more than long runs.
  bool cached = false;
};

/// For a section with one transform or a convolution. Nothing if a length has too large a factor,
/// or a line does not fit on the chip. The digits of `variant` in base 3 change, from the lowest,
/// the values per thread, the lines per tile and the blocks per multiprocessor.
std::optional<TileShape> choose_tile(const Section& section, const GpuProperties& gpu, int variant,
                                     const TileWishes& wishes = {});

}  // namespace weft::detail
