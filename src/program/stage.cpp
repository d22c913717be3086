#include "program/stage.hpp"

#include <algorithm>
#include <tuple>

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

const Evaluate* formula_in(const StageOperation& operation) {
  if (const auto* solve = std::get_if<SolveLines>(&operation)) return &solve->shift;
  if (const auto* sum = std::get_if<SumShells>(&operation)) return &sum->terms;
  return std::get_if<Evaluate>(&operation);
}

int fields_from(const StageOperation& operation) {
  if (const auto* formula = std::get_if<Evaluate>(&operation)) return formula->output_fields;
  const auto* callback = std::get_if<Callback>(&operation);
  return callback != nullptr && callback->input_fields > 0 ? callback->output_fields : 0;
}

Indices fastest_first(const Piece& piece) {
  const auto rank = [&](Index axis) {
    const Index stride = piece.strides[axis];
    return std::tuple(stride == 0 || piece.box.extent(axis) <= 1, stride, -axis);
  };
  Indices axes;
  for (int axis = 0; axis < piece.box.dimensions(); ++axis) axes.push_back(axis);
  std::sort(axes.begin(), axes.end(), [&](Index a, Index b) { return rank(a) < rank(b); });
  return axes;
}

}  // namespace weft::detail
