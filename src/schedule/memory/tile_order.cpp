#include "schedule/memory/tile_order.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"

namespace weft::detail {
namespace {

/// A writer stores the same part of many tiles in a row, which must not meet in the same cache
/// sets. This adds at most 1.6%.
Index padded(Index stride, Element element) {
  const Index bytes = stride * static_cast<Index>(element.bytes);
  return bytes % 1024 == 0 && bytes >= 8192 ? stride + 128 / static_cast<Index>(element.bytes)
                                            : stride;
}

}  // namespace

Index tile_width(const PhaseDraft& from, const Box& writer, const PhaseDraft& to, const Box& reader,
                 Element element, const Platform& platform) {
  // Less than this is read as fast in any order, unless its lines are long.
  constexpr Index least_bytes = 16 << 20;
  constexpr Index long_line = 1024;
  // A larger plane takes two stages, one of which would meet the tiles along its lines.
  constexpr Index plane_bytes = 4 << 20;
  constexpr Index most_pieces = 8192;
  const int last = reader.dimensions() - 1;
  const auto size = static_cast<Index>(element.bytes);
  if (platform.device != Device::cpu || platform.datatypes || !to.order.empty() ||
      from.last_axis < 0 || to.first_axis < 0 || to.first_axis == last ||
      (platform.chunks > 1 && (from.chunk_axis == last || to.chunk_axis == last))) {
    return 0;
  }
  const Index length = reader.extent(to.first_axis);
  const Index width = (length > long_line ? 128 : 256) / size;
  const Index extent = intersect(writer, reader).extent(last);
  if (extent < 2 * width || extent / width * platform.ranks > most_pieces) return 0;
  const Index bytes = reader.count() * size;
  if (from.last_axis == last) return length >= long_line && 4 * bytes >= least_bytes ? width : 0;
  // A writer whose one sweep goes across the caller's rows needs longer pieces of those.
  if (from.first && from.first_axis == from.last_axis) return 0;
  // Rows that end within a cache line are better off joined, as in the caller's array.
  const Index plane = std::max(length, writer.extent(from.last_axis)) * extent * size;
  return extent * size % 64 == 0 && bytes >= least_bytes && plane <= plane_bytes ? width : 0;
}

TileOrder::TileOrder(const Indices& extents, Element element, int axis, Index width)
    : element_(element),
      axis_(axis),
      width_(width),
      tile_stride_(padded(extents[axis] * width, element)),
      strides_(Indices::filled(extents.size(), 1)),
      size_(extents.back() / width * tile_stride_ + extents.back() % width * extents[axis]) {
  bool outer_padded = false;
  for (int outer = extents.size() - 2; outer >= 0; --outer) {
    if (outer == axis) continue;
    strides_[outer] = outer_padded ? size_ : padded(size_, element);
    outer_padded = true;
    size_ = checked_product(strides_[outer], extents[outer]);
  }
}

void TileOrder::add_pieces(const Piece& whole, std::vector<Piece>& pieces) const {
  const int last = whole.box.dimensions() - 1;
  Piece tile = whole;
  tile.strides = strides_;
  for (; tile.box.lower[last] < whole.box.upper[last]; tile.box.lower[last] += width_) {
    tile.box.upper[last] = std::min(tile.box.lower[last] + width_, whole.box.upper[last]);
    tile.strides[axis_] = tile.box.extent(last);
    pieces.push_back(tile);
    tile.offset += tile_stride_ * static_cast<Index>(element_.bytes);
  }
}

}  // namespace weft::detail
