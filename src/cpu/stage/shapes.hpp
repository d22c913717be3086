#pragma once

#include <algorithm>

#include "program/runner.hpp"

namespace weft::detail::cpu {

/// The bytes of a core's L2 cache, and of the last cache.
struct Caches {
  Index own;
  Index shared;
};

const Caches& caches();

struct TileShape {
  Index groups;
  /// See `LaneFft::run`.
  bool across;
};

/// The sizes that a `RunnerSettings::variant` stands for, in bytes.
struct Shapes {
  /// A tile that stays in the L1 cache.
  Index tile_bytes = 12 << 10;
  /// Whole lines that go through each step together.
  Index line_batch_bytes = 8 << 10;
  /// The least that is taken of each row in main memory at a time.
  Index row_bytes = 256;
  /// What is taken of each row at a time where narrow tiles would waste the caches.
  Index wide_row_bytes = 1024;
  /// What such a wide tile may take of the L2 cache.
  Index wide_tile_bytes = caches().own / 4;
  /// The largest tile or line that is prefetched as a whole while the one before is at work.
  Index prefetch_bytes = 160 << 10;
  /// What whole lines may take of a cache.
  Index cached_bytes = 1200 << 10;
  /// A block between two passes, unless whole lines or planes need more.
  Index block_bytes = 96 << 10;
  /// The data of a stage is fetched ahead from this size on, or from the next if other cores had
  /// it.
  Index far_bytes = 2 << 20;
  Index handed_bytes = 64 << 10;
  /// A line is shared among threads from this size on.
  Index threaded_bytes = 512 << 10;
  /// A copy, or the matrix of a long line, is written past the caches from this size on.
  Index stream_bytes = 3 << 20;
  /// What the results of a stage can count on of each core's cache, and of the last cache, which
  /// all ranks of the node share.
  Index own_cache_bytes = caches().own / 2;
  Index shared_cache_bytes = std::min<Index>(caches().shared / 3, 12 << 20);
  /// Rows that are prefetched together, while those before them are at work.
  Index slab_bytes = 192 << 10;
  Index slab_row_limit = 2048;

  /// Whether a rank's results should go past the caches.
  bool streams(Index bytes, const RunnerSettings& settings) const;
  /// What a slab takes of each of this many rows, or 0 if that would be too little.
  Index slab_row_bytes(Index rows) const;
  /// For groups that take `piece_bytes` of each row. Crowded rows compete for the same cache sets.
  TileShape tile_shape(Index group_bytes, Index piece_bytes, bool far, bool crowded) const;
};

Shapes shapes_of(int variant);

/// Whether `count` cache lines this far apart fall into too few sets to stay in an L2 cache.
bool crowds_caches(Index stride, Index count);

}  // namespace weft::detail::cpu
