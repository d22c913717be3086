#include "cpu/stage/shapes.hpp"

#include <unistd.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "base/arithmetic.hpp"
#include "cpu/memory/lookahead.hpp"

namespace weft::detail::cpu {

const Caches& caches() {
  // Some systems do not tell.
  const auto size = [](int name, Index usual) { return sysconf(name) > 0 ? sysconf(name) : usual; };
  static const Caches sizes{size(_SC_LEVEL2_CACHE_SIZE, 1 << 20),
                            size(_SC_LEVEL3_CACHE_SIZE, 32 << 20)};
  return sizes;
}

bool Shapes::streams(Index bytes, const RunnerSettings& settings) const {
  return bytes >= shared_cache_bytes / settings.node_ranks + settings.threads * own_cache_bytes;
}

TileShape Shapes::tile_shape(Index group_bytes, Index piece_bytes, bool far, bool crowded) const {
  const Index least = ceil_div(far ? row_bytes : cache_line, piece_bytes);
  const bool across = far && (crowded || least * group_bytes > prefetch_bytes);
  const Index groups = across
                           ? std::min(wide_row_bytes / piece_bytes, wide_tile_bytes / group_bytes)
                           : std::min<Index>(tile_bytes / group_bytes, 32);
  return {std::max<Index>(groups / least, 1) * least, across};
}

Index Shapes::slab_row_bytes(Index rows) const {
  return std::min(slab_bytes / rows, slab_row_limit) / Lookahead::step_bytes *
         Lookahead::step_bytes;
}

Shapes shapes_of(int variant) {
  constexpr Index never = std::numeric_limits<Index>::max() / 2;
  switch (variant % 4) {
    case 1:
      return {.tile_bytes = 36 << 10,
              .row_bytes = 512,
              .wide_row_bytes = 2048,
              .block_bytes = 256 << 10};
    case 2:
      return {.tile_bytes = 6 << 10,
              .block_bytes = 32 << 10,
              .far_bytes = 32 << 10,
              .threaded_bytes = 32 << 10,
              .stream_bytes = 32 << 10,
              .own_cache_bytes = 16 << 10,
              .shared_cache_bytes = 0};
    case 3:
      return {.stream_bytes = never, .shared_cache_bytes = never};
    default:
      return {};
  }
}

bool crowds_caches(Index stride, Index count) {
  constexpr Index way_bytes = 64 << 10;
  constexpr Index ways = 8;
  return stride % 1024 == 0 && count > ways * (way_bytes / std::gcd(stride, way_bytes));
}

}  // namespace weft::detail::cpu
