#pragma once

#include "weft/indices.hpp"

namespace weft::detail::cpu {

/// The sizes that a `RunnerSettings::variant` stands for, in bytes.
struct Shapes {
  /// A tile that stays in the L1 cache.
  Index near_tile_bytes = 12 << 10;
  /// Whole lines that go through each step together.
  Index line_batch_bytes = 4 << 10;
  /// A tile that walks main memory in strides takes this much of each row, if it then still fits.
  Index row_bytes = 512;
  Index far_tile_bytes = 1200 << 10;
  /// A block between two passes, unless whole lines or planes need more.
  Index block_bytes = 96 << 10;
  /// The data of a stage is taken to be in main memory from this size on, and its results are
  /// written past the caches from the next.
  Index far_bytes = 512 << 10;
  Index stream_bytes = 3 << 20;
};

Shapes shapes_of(int variant);

}  // namespace weft::detail::cpu
