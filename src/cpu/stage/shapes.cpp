#include "cpu/stage/shapes.hpp"

#include <algorithm>
#include <limits>

#include "base/arithmetic.hpp"

namespace weft::detail::cpu {

bool Shapes::streams(Index bytes, Space space, bool ragged, const RunnerSettings& settings) const {
  if (forced_stream_bytes > 0) return bytes >= forced_stream_bytes;
  const bool just_read = settings.in_place && space != Space::workspace;
  if (caches().recent_amd && settings.node_ranks > 1 && !just_read)
    return bytes >= caches().own * (ragged ? 2 : 1);
  // On one rank the next stage works in place, on what the last cache still holds.
  if (caches().early_amd() && settings.node_ranks == 1) return bytes > caches().shared;
  // Other programs, or other virtual machines, take their part of the last cache.
  constexpr Index each_core = 3 << 20;
  const Index least = caches().amd ? 6 << 20 : 20 << 20;
  const Index cores = Index{settings.node_ranks} * settings.threads;
  const Index shared = std::min(2 * caches().shared / 3, std::max(least, cores * each_core));
  return bytes >= shared / settings.node_ranks + settings.threads * caches().own / 2;
}

bool Shapes::streams_crowded(Index bytes_per_thread) const {
  return forced_stream_bytes > 0 ? bytes_per_thread >= forced_stream_bytes
                                 : !caches().amd && bytes_per_thread >= large_bytes;
}

bool Shapes::reads_wide(Index group_bytes, const Kernels& kernels) const {
  const Index groups = wide_row_bytes / kernels.number_bytes();
  return !caches().amd && groups * group_bytes <= slab_bytes * 9 / 8;
}

TileShape Shapes::tile_shape(Index group_bytes, Index piece_bytes, bool far, bool crowded) const {
  const bool across = far && crowded;
  const Index wanted = across
                           ? std::min(wide_row_bytes / piece_bytes, wide_tile_bytes / group_bytes)
                       : far ? std::min(row_bytes / piece_bytes, slab_bytes / group_bytes)
                             : 0;
  const Index groups = std::max(wanted, across ? 0 : std::min<Index>(tile_bytes / group_bytes, 32));
  const Index least = ceil_div(far ? 2 * cache_line : cache_line, piece_bytes);
  return {std::max<Index>(groups / least, 1) * least, across};
}

Shapes shapes_of(int variant) {
  constexpr Index never = std::numeric_limits<Index>::max() / 2;
  switch (variant % 4) {
    case 1:
      return {.tile_bytes = 36 << 10,
              .row_bytes = 512,
              .wide_row_bytes = 2048,
              .block_bytes = 256 << 10,
              .fetches_twice = !caches().recent_amd,
              .smooth_streams = !caches().recent_amd};
    case 2:
      return {.tile_bytes = 6 << 10,
              .block_bytes = 32 << 10,
              .volumes_bytes = 32 << 10,
              .far_bytes = 32 << 10,
              .unfetched_bytes = 0,
              .large_bytes = 32 << 10,
              .spilled_bytes = 32 << 10,
              .threaded_bytes = 32 << 10,
              .stream_bytes = 32 << 10,
              .smooth_streams = true,
              .forced_stream_bytes = 32 << 10};
    case 3:
      return {.stream_bytes = never, .forced_stream_bytes = never};
    default:
      return {};
  }
}

}  // namespace weft::detail::cpu
