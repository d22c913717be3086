#pragma once

#include <algorithm>

#include "cpu/kernels.hpp"
#include "cpu/memory/caches.hpp"
#include "program/runner.hpp"

namespace weft::detail::cpu {

struct TileShape {
  Index groups;
  /// See `LaneFft::run`.
  bool across;
};

/// The sizes that a `RunnerSettings::variant` stands for, in bytes.
struct Shapes {
  /// A tile that stays in the L1 cache.
  Index tile_bytes = 18 << 10;
  /// Whole lines that go through each step together.
  Index line_batch_bytes = 8 << 10;
  /// What is taken of each row in main memory at a time, unless the tile would then exceed
  /// `slab_bytes`.
  Index row_bytes = 256;
  /// The same for rows that compete for cache sets, and what such a wide tile may take.
  Index wide_row_bytes = 1024;
  Index wide_tile_bytes = 1100 << 10;
  /// The largest line that is prefetched as a whole while the one before is at work.
  Index prefetch_bytes = 160 << 10;
  /// What whole lines may take of a cache.
  Index cached_bytes = 1200 << 10;
  /// A block between two passes, unless whole lines or planes need more.
  Index block_bytes = 96 << 10;
  /// The same for a batch of volumes, whose passes are short.
  Index volumes_bytes = std::max(block_bytes, caches().own / 5);
  /// A thread's share of a stage is beyond the L2 cache from this size on, or from the next if
  /// other cores had it.
  Index far_bytes = caches().amd ? caches().own : 2 << 20;
  Index handed_bytes = (caches().amd ? 8 : 128) << 10;
  /// A stage of all cores together is slowed by prefetches up to this size. A larger one cannot
  /// count on the last cache, which other programs use too.
  Index unfetched_bytes = caches().amd ? std::min<Index>(caches().shared / 8, 4 << 20) : 0;
  /// From this size on, that share and its results do not both stay in the L2 cache.
  Index large_bytes = caches().own / 2;
  /// A block of this size does not stay there from one pass to the next.
  Index spilled_bytes = caches().own * 7 / 8;
  /// A line is shared among threads from this size on, or from a third of it if they are many.
  Index threaded_bytes = 512 << 10;
  /// A copy, or the matrix of a long line, is written past the caches from this size on.
  Index stream_bytes = 3 << 20;
  /// A tile of rows in main memory, of which the L2 cache must hold the next one too.
  Index slab_bytes = caches().own / 4;
  /// What is fetched of each side of the next block while this one is at work.
  Index ahead_bytes = caches().own / (caches().recent_amd ? 16 : 3);
  /// The same for a source that the first pass reads across its rows.
  Index across_bytes = caches().recent_amd ? caches().own * 9 / 32 : ahead_bytes;
  /// Whether rows in main memory are prefetched a tile ahead, and again a butterfly ahead.
  bool fetches_twice = caches().recent_amd;
  /// The legs of a butterfly in crowded rows share a cache set, and should not exceed its ways.
  int crowded_radix = caches().early_amd() ? 8 : max_radix;
  /// The largest block that waits in scratch to be streamed while the next is at work.
  Index waiting_bytes = caches().amd ? 2 << 20 : caches().own / 2;
  /// Whether streamed rows leave a few at a time, and by a `Relay` where that suits.
  bool smooth_streams = caches().recent_amd;

  /// If not 0, results are streamed from this size on, whatever the caches.
  Index forced_stream_bytes = 0;

  /// Whether a rank's results should go past the caches. `ragged` rows end within a cache line, and
  /// take another copy to stream.
  bool streams(Index bytes, Space space, bool ragged, const RunnerSettings& settings) const;
  /// The same for results whose lines compete for cache sets, and so would leave the L2 cache while
  /// the stage is still at work on their neighbours.
  bool streams_crowded(Index bytes_per_thread) const;
  /// Whether large rows are better read in long pieces than fetched a tile ahead.
  bool reads_wide(Index group_bytes, const Kernels& kernels) const;
  bool shares_line(Index bytes, int threads) const {
    return bytes >= (threads < 4 || caches().amd ? threaded_bytes : threaded_bytes / 3);
  }
  /// For groups that take `piece_bytes` of each row. Crowded rows compete for the same cache sets.
  TileShape tile_shape(Index group_bytes, Index piece_bytes, bool far, bool crowded) const;
};

Shapes shapes_of(int variant);

}  // namespace weft::detail::cpu
