#include "cpu/stage/shapes.hpp"

#include <limits>
#include <numeric>

namespace weft::detail::cpu {

Shapes shapes_of(int variant) {
  switch (variant % 4) {
    case 1:
      return {.tile_bytes = 36 << 10,
              .row_bytes = 512,
              .wide_row_bytes = 1024,
              .block_bytes = 256 << 10};
    case 2:
      return {.tile_bytes = 6 << 10,
              .block_bytes = 32 << 10,
              .far_bytes = 32 << 10,
              .stream_bytes = 32 << 10,
              .shared_cache_bytes = 0};
    case 3:
      return {.stream_bytes = std::numeric_limits<Index>::max()};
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
