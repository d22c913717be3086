#pragma once

#include "weft/indices.hpp"

namespace weft::detail::cpu {

/// The sizes that a `RunnerSettings::variant` stands for, in bytes.
struct Shapes {
  /// A tile that stays in the L1 cache.
  Index tile_bytes = 12 << 10;
  /// Whole lines that go through each step together.
  Index line_batch_bytes = 4 << 10;
  /// What is streamed of each row at a time.
  Index row_bytes = 256;
  /// What is taken of each row at a time where narrow tiles would waste the caches.
  Index wide_row_bytes = 512;
  /// What wide tiles and whole lines may take of a cache.
  Index cached_bytes = 1200 << 10;
  /// A block between two passes, unless whole lines or planes need more.
  Index block_bytes = 96 << 10;
  /// The data of a stage is fetched ahead from this size on, or from the next if other cores had
  /// it.
  Index far_bytes = 512 << 10;
  Index handed_bytes = 64 << 10;
  /// Its results are written past the caches from this size on.
  Index stream_bytes = 3 << 20;
  /// What the workspaces of a node can keep in the last cache. A larger one is shared by more
  /// cores.
  Index shared_cache_bytes = 20 << 20;
};

Shapes shapes_of(int variant);

/// Whether `count` cache lines this far apart fall into too few sets to stay in an L2 cache.
bool crowds_caches(Index stride, Index count);

}  // namespace weft::detail::cpu
