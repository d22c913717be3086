#include "files/described_array.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "base/fail.hpp"
#include "device/selection.hpp"
#include "weft/memory.hpp"

namespace weft::detail {

void check_described(const Buffer& array, const char* name) {
  if (array.fault != nullptr) refuse(array.fault);
  if (array.layout == nullptr || !array.element) {
    refuse("the ", name, " must be an array or a view, which knows its layout and element");
  }
  const Layout& layout = *array.layout;
  const int dimensions = layout.box.dimensions();
  if (layout.box.upper.size() != dimensions || dimensions > max_dimensions ||
      (!layout.box.empty() && layout.strides.size() != dimensions)) {
    refuse("the layout of the ", name, ", ", layout, ", is malformed");
  }
  if (has_points(array) && array.data == nullptr) refuse("the ", name, " is a null pointer");
  if (array.bytes && *array.bytes < spanned_bytes(array)) {
    refuse("the ", name, " holds ", *array.bytes, " bytes, but its layout spans ",
           spanned_bytes(array));
  }
}

Layout enclosing_layout(Channel& channel, const Layout& part) {
  // The axes, the batch, and then each axis' negated lower and its upper bound.
  std::array<Index, 2 + 2 * max_dimensions> largest{};
  std::fill(largest.begin() + 2, largest.end(), std::numeric_limits<Index>::min());
  for (int axis = 0; part.size() > 0 && axis < part.box.dimensions(); ++axis) {
    largest[0] = part.box.dimensions();
    largest[1] = part.first_batch + part.batch;
    largest[2 + 2 * axis] = -part.box.lower[axis];
    largest[3 + 2 * axis] = part.box.upper[axis];
  }
  channel.maximum(largest);
  Box box;
  for (int axis = 0; axis < largest[0]; ++axis) {
    box.lower.push_back(-largest[2 + 2 * axis]);
    box.upper.push_back(largest[3 + 2 * axis]);
  }
  return Layout::dense(box, {}, largest[1]);
}

Placement placement_of(const Layout& layout, bool batched) {
  if (layout.size() == 0) return {.box = Box{}};
  if (!batched) return {.box = layout.box, .strides = layout.strides};
  Placement placement{.box = Box{{layout.first_batch}, {layout.first_batch + layout.batch}},
                      .strides = {layout.batch > 1 ? layout.batch_stride : 1}};
  for (int axis = 0; axis < layout.box.dimensions(); ++axis) {
    placement.box->lower.push_back(layout.box.lower[axis]);
    placement.box->upper.push_back(layout.box.upper[axis]);
    placement.strides.push_back(layout.strides[axis]);
  }
  return placement;
}

bool on_gpu(const Buffer& array) {
  return has_points(array) && !reachable(array.data, DeviceChoice{});
}

std::shared_ptr<void> host_copy(const Buffer& array) {
  if (!on_gpu(array)) return nullptr;
  auto copy = allocate(spanned_bytes(array));
  copy_bytes(copy.get(), array.data, spanned_bytes(array));
  return copy;
}

}  // namespace weft::detail
