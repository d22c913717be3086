#pragma once

#include <string_view>

#include "program/stage.hpp"

namespace weft::detail {

/// One of the caller's arrays, in the caller's axes and indices.
struct Side {
  Layout layout;
  Element element;
  /// The global extents, and the caller's index of internal index 0.
  Indices shape;
  Indices origin;
  bool separate = false;
  /// A raw callback reads or writes it, so nothing is known of its size.
  bool raw = false;
  /// What an array needs: each one if they are separate.
  Index bytes = 0;
  /// Over all ranks.
  Index batch = 1;
  bool accumulates = false;
};

/// `box` in internal indices, with the batch entries from `first` up to `last` as axis 0.
Box internal_box(const Box& box, const Indices& origin, Index first, Index last);

/// The whole of a side as a piece.
Piece piece_of(const Side& side, Space space);

/// Refuses a box, strides or order that do not suit an array of this shape. `name` is the side's.
void check_placement(const Placement& placement, const Indices& shape, const Indices& origin,
                     std::string_view name);

/// Fills in the layout and size of a side that has its element, shape and origin. `box` is
/// internal. A dense array is allocated as if it had `padded` extents, where they are given.
void place(Side& side, const Placement& placement, const Box& box, const Indices& padded = {});

/// Whether two points of the side may share memory, so that it can only be read.
bool overlaps_itself(const Side& side);

}  // namespace weft::detail
