#pragma once

#include <vector>

#include "schedule/stage.hpp"

namespace weft::detail {

/// A line as two axes: position p has p % `length` on `fast_axis`, which is 1 or 2, and
/// p / `length` on the other.
struct Rows {
  Index length = 1;
  int fast_axis = 2;

  int slow_axis() const { return 3 - fast_axis; }
};

/// Of `count` positions from `position` on, the i-th holds the array's element `index + i * step`.
struct Stretch {
  Index position = 0;
  Index count = 0;
  Index index = 0;
  Index step = 1;
};

/// How the array of a 1-D problem is seen as the rows of a line.
struct Fold {
  Rows rows;
  std::vector<Stretch> stretches;
  /// The array is complex and the lines are real: the imaginary parts follow as a second batch.
  bool splits_complex = false;
};

/// For each stretch at most three boxes: the rest of a row, whole rows, and the start of a row.
/// `box` holds the whole batch.
std::vector<Box> folded(const Box& box, const Fold& fold);

/// `element` is that of the lines. A stretch that runs backwards gives negative strides.
std::vector<Piece> folded(const Piece& piece, Element element, const Fold& fold);

}  // namespace weft::detail
