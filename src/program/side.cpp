#include "program/side.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/arithmetic.hpp"

namespace weft::detail {

Box internal_box(const Box& box, const Indices& origin, Index first, Index last) {
  Box result{{first}, {last}};
  for (int axis = 0; axis < origin.size(); ++axis) {
    const bool given = box.dimensions() != 0;
    result.lower.push_back(given ? box.lower[axis] - origin[axis] : 0);
    result.upper.push_back(given ? box.upper[axis] - origin[axis] : 0);
  }
  return result;
}

Piece piece_of(const Side& side, Space space) {
  const Layout& layout = side.layout;
  Piece piece{.box = internal_box(layout.box, side.origin, layout.first_batch,
                                  layout.first_batch + layout.batch),
              .strides = {layout.batch_stride},
              .space = space,
              .first_array = side.separate ? 0 : -1};
  for (const Index stride : layout.strides) piece.strides.push_back(stride);
  return piece;
}

void check_placement(const Placement& placement, const Indices& shape, const Indices& origin,
                     std::string_view name) {
  const int dimensions = shape.size();
  Layout::dense(Box::of_shape(shape), placement.order);
  if (!placement.strides.empty() && !placement.order.empty()) {
    refuse("the ", name, " has both strides and a memory order; give one of them");
  }
  if (placement.batch_stride < 0) refuse("the ", name, " batch stride is negative");
  if (placement.separate && placement.batch_stride != 0) {
    refuse("the ", name, " is a list of separate arrays, which has no batch stride");
  }
  if (placement.box) {
    const Box& box = *placement.box;
    if (box == Box{}) return;
    if (box.lower.size() != dimensions || box.upper.size() != dimensions) {
      refuse("the ", name, " box ", box, " does not have the ", dimensions, " axes of the shape");
    }
    Box whole{origin, origin};
    for (int axis = 0; axis < dimensions; ++axis) {
      whole.upper[axis] = checked_sum(origin[axis], shape[axis]);
      if (box.upper[axis] < box.lower[axis]) refuse("the ", name, " box ", box, " is inside out");
    }
    if (box.empty()) return;
    if (intersect(box, whole) != box) {
      refuse("the ", name, " box ", box, " reaches outside the array ", whole);
    }
  }
  const Indices& strides = placement.strides;
  const bool positive = std::all_of(strides.begin(), strides.end(), [](Index s) { return s > 0; });
  if (!strides.empty() && (strides.size() != dimensions || !positive)) {
    refuse("the ", name, " strides {", to_string(strides, ","), "} must be ", dimensions,
           " positive numbers");
  }
}

void place(Side& side, const Placement& placement, const Box& box, const Indices& padded) {
  Box own;
  for (int axis = 0; axis < side.origin.size(); ++axis) {
    own.lower.push_back(box.lower[axis + 1] + side.origin[axis]);
    own.upper.push_back(box.upper[axis + 1] + side.origin[axis]);
  }
  Layout layout = Layout::dense(padded.empty() ? own : Box::of_shape(padded), placement.order);
  layout.box = own;
  Index entry_size = own.empty() ? 0 : layout.batch_stride;
  if (!placement.strides.empty() && !own.empty()) {
    layout.strides = placement.strides;
    entry_size = layout.size();
    const Index slowest = layout.order()[0];
    layout.batch_stride =
        std::max(entry_size, checked_product(own.extent(slowest), layout.strides[slowest]));
  }
  if (placement.batch_stride != 0 || placement.separate) {
    layout.batch_stride = placement.batch_stride;
  }
  layout.first_batch = box.lower[0];
  layout.batch = box.extent(0);
  side.layout = layout;
  side.separate = placement.separate;
  const Index before_last = checked_product(layout.batch - 1, layout.batch_stride);
  side.bytes = box.empty() ? 0
                           : checked_product(checked_sum(before_last, entry_size),
                                             static_cast<Index>(side.element.bytes));
}

bool overlaps_itself(const Side& side) {
  const Piece piece = piece_of(side, Space::input);
  if (side.raw || piece.box.empty()) return false;
  std::vector<std::pair<Index, Index>> axes;
  for (int axis = side.separate ? 1 : 0; axis < piece.box.dimensions(); ++axis) {
    if (piece.box.extent(axis) > 1) axes.emplace_back(piece.strides[axis], piece.box.extent(axis));
  }
  std::sort(axes.begin(), axes.end());
  Index reach = 0;
  for (const auto& [stride, extent] : axes) {
    if (stride <= reach) return true;
    reach += stride * (extent - 1);
  }
  return false;
}

}  // namespace weft::detail
