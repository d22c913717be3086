#include "schedule/stage.hpp"

namespace weft::detail {

Piece cut(const Piece& piece, const Box& box, Element element) {
  Piece part = piece;
  part.box = intersect(piece.box, box);
  if (part.box.empty()) return part;
  for (int axis = 0; axis < box.dimensions(); ++axis) {
    const Index skipped = part.box.lower[axis] - piece.box.lower[axis];
    part.offset += skipped * piece.strides[axis] * static_cast<Index>(element.bytes);
  }
  if (part.first_array >= 0) part.first_array += part.box.lower[0] - piece.box.lower[0];
  return part;
}

}  // namespace weft::detail
