#pragma once

#include <vector>

#include "schedule/platform.hpp"
#include "schedule/stages/draft.hpp"

// A CPU stage takes a few neighbouring lines at a time, as a tile. A box in tile order holds each
// of its reader's tiles in one block, so that the reader goes through memory in one stream. Tiles
// have a width in bytes, whatever the instruction set of a rank.

namespace weft::detail {

/// The elements along the last axis in each tile of the box that `writer` and `reader` have in
/// common, or 0 if tile order would gain nothing. The two ranks find the same.
Index tile_width(const PhaseDraft& from, const Box& writer, const PhaseDraft& to, const Box& reader,
                 Element element, const Platform& platform);

class TileOrder {
 public:
  /// The reader transforms along `axis`.
  TileOrder(const Indices& extents, Element element, int axis, Index width);

  /// In elements.
  Index size() const { return size_; }
  /// Adds a piece for each tile of `whole`, whose strides do not matter.
  void add_pieces(const Piece& whole, std::vector<Piece>& pieces) const;

 private:
  Element element_;
  int axis_;
  Index width_;
  Index tile_stride_;
  Indices strides_;
  Index size_;
};

}  // namespace weft::detail
