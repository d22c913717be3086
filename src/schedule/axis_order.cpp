#include "schedule/axis_order.hpp"

#include <algorithm>
#include <tuple>

namespace weft::detail {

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
