#pragma once

#include <vector>

#include "schedule/stage.hpp"

namespace weft::detail {

/// Sees axis 1 of a 1-D problem as two axes: index i has i % `row` on `fast_axis`, which is 1 or 2,
/// and i / `row` on the other.
struct Fold {
  Index row = 1;
  int fast_axis = 2;
};

/// At most three boxes: the rest of a row, whole rows, and the start of a row.
std::vector<Box> folded(const Box& box, const Fold& fold);
std::vector<Piece> folded(const Piece& piece, Element element, const Fold& fold);

}  // namespace weft::detail
