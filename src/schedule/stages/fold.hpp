#pragma once

#include <vector>

#include "program/kind_reduction.hpp"

namespace weft::detail {

/// How the array of a 1-D problem is seen as the rows and columns of a line.
struct Fold {
  Rows rows;
  std::vector<Segment> segments;
  /// The array is complex and the lines are real: the imaginary parts follow as a second batch.
  bool splits_complex = false;
};

/// For each segment at most three boxes: the rest of a row, whole rows, and the start of a row.
/// `box` holds the whole batch.
std::vector<Box> folded(const Box& box, const Fold& fold);

/// `element` is that of the lines. A segment that runs backwards gives negative strides.
std::vector<Piece> folded(const Piece& piece, Element element, const Fold& fold);

}  // namespace weft::detail
