#include "cpu/shapes.hpp"

#include <limits>

namespace weft::detail::cpu {

Shapes shapes_of(int variant) {
  switch (variant % 4) {
    case 1:
      return {.row_bytes = 1024, .far_tile_bytes = 2400 << 10, .block_bytes = 256 << 10};
    case 2:
      return {.row_bytes = 256, .far_tile_bytes = 600 << 10, .block_bytes = 48 << 10};
    case 3:
      return {.stream_bytes = std::numeric_limits<Index>::max()};
    default:
      return {};
  }
}

}  // namespace weft::detail::cpu
