#include "schedule/fold.hpp"

#include <algorithm>

namespace weft::detail {

std::vector<Box> folded(const Box& box, const Fold& fold) {
  std::vector<Box> parts;
  if (box.empty()) return parts;
  for (Index start = box.lower[1]; start < box.upper[1];) {
    const Index column = start % fold.row;
    const Index columns = std::min(fold.row - column, box.upper[1] - start);
    const Index rows = columns == fold.row ? (box.upper[1] - start) / fold.row : 1;
    Box part{{box.lower[0], start / fold.row, column},
             {box.upper[0], start / fold.row + rows, column + columns}};
    if (fold.fast_axis == 1) {
      std::swap(part.lower[1], part.lower[2]);
      std::swap(part.upper[1], part.upper[2]);
    }
    parts.push_back(part);
    start += rows * columns;
  }
  return parts;
}

std::vector<Piece> folded(const Piece& piece, Element element, const Fold& fold) {
  const int slow_axis = 3 - fold.fast_axis;
  std::vector<Piece> parts;
  for (const Box& box : folded(piece.box, fold)) {
    Box rest = piece.box;
    rest.lower[1] = box.lower[slow_axis] * fold.row + box.lower[fold.fast_axis];
    Piece& part = parts.emplace_back(cut(piece, rest, element));
    part.box = box;
    part.strides.push_back(piece.strides[1]);
    part.strides[slow_axis] *= fold.row;
  }
  return parts;
}

}  // namespace weft::detail
