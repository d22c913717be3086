#include <algorithm>

#include "base/arithmetic.hpp"
#include "weft/layout.hpp"

namespace weft::inline WEFT_ABI {

Box Box::of_shape(const Indices& shape) { return {Indices::filled(shape.size(), 0), shape}; }

Indices Box::extents() const {
  Indices result;
  for (int axis = 0; axis < dimensions(); ++axis) result.push_back(extent(axis));
  return result;
}

bool Box::empty() const {
  for (int axis = 0; axis < dimensions(); ++axis) {
    if (upper[axis] <= lower[axis]) return true;
  }
  return dimensions() == 0;
}

Index Box::count() const { return empty() ? 0 : extents().product(); }

bool Box::contains(const Indices& point) const {
  if (point.size() != dimensions()) return false;
  for (int axis = 0; axis < dimensions(); ++axis) {
    if (point[axis] < lower[axis] || point[axis] >= upper[axis]) return false;
  }
  return !empty();
}

Box Box::grown(const Indices& widths) const {
  if (empty()) return *this;
  if (widths.size() != dimensions()) {
    detail::refuse("the box ", *this, " needs ", dimensions(), " widths, not ", widths.size());
  }
  Box result = *this;
  for (int axis = 0; axis < dimensions(); ++axis) {
    result.lower[axis] -= widths[axis];
    result.upper[axis] += widths[axis];
  }
  return result;
}

Box intersect(const Box& a, const Box& b) {
  if (a.dimensions() != b.dimensions()) return {};
  Box result = a;
  for (int axis = 0; axis < a.dimensions(); ++axis) {
    result.lower[axis] = std::max(a.lower[axis], b.lower[axis]);
    result.upper[axis] = std::max(result.lower[axis], std::min(a.upper[axis], b.upper[axis]));
  }
  return result;
}

std::string to_string(const Box& box) {
  return "{" + to_string(box.lower, ",") + "}-{" + to_string(box.upper, ",") + "}";
}

Box split_box(const Indices& shape, const Indices& grid, int rank, SplitRule rule) {
  parse<SplitRule>(name_of(rule));
  const bool positive = std::all_of(grid.begin(), grid.end(), [](Index n) { return n > 0; });
  if (!positive || grid.size() > shape.size() || rank < 0) {
    detail::refuse("cannot split the shape ", shape, " over the grid ", grid, " for rank ", rank);
  }
  if (rank >= grid.product()) return {shape, shape};
  Box box = Box::of_shape(shape);
  Index rest = rank;
  for (int axis = grid.size() - 1; axis >= 0; --axis) {
    box.lower[axis] = detail::share_start(shape[axis], grid[axis], rest % grid[axis], rule);
    box.upper[axis] = detail::share_start(shape[axis], grid[axis], rest % grid[axis] + 1, rule);
    rest /= grid[axis];
  }
  return box;
}

}  // namespace weft::inline WEFT_ABI
