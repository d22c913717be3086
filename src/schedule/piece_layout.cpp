#include "schedule/piece_layout.hpp"

#include "geometry/arithmetic.hpp"

namespace weft::detail {
namespace {

/// Row-major, but with the reader's axis next to the fastest, so that its tiles are compact.
Indices memory_order(int dimensions, const Traversal& traversal) {
  if (!traversal.order.empty()) return traversal.order;
  const int last = dimensions - 1;
  Indices order;
  for (int axis = 0; axis < last; ++axis) {
    if (axis != traversal.reader_axis) order.push_back(axis);
  }
  if (order.size() < last) order.push_back(traversal.reader_axis);
  order.push_back(last);
  return order;
}

/// Rows start on cache lines, and on a CPU avoid pitches that map to few cache sets.
Index row_pitch(Index extent, Element element, Device device) {
  const auto size = static_cast<Index>(element.bytes);
  Index bytes = round_up(extent * size, device == Device::gpu ? 128 : 64);
  if (device == Device::cpu && bytes % 1024 == 0) bytes += 64;
  const bool cheap = (bytes - extent * size) * 21 <= extent * size;
  return cheap && bytes % size == 0 ? bytes / size : extent;
}

}  // namespace

Indices piece_strides(const Indices& extents, Element element, const Traversal& traversal,
                      Device device) {
  const Indices order = memory_order(extents.size(), traversal);
  Indices padded = extents;
  if (traversal.writer_axis >= 0 || traversal.reader_axis >= 0) {
    padded[order.back()] = row_pitch(extents[order.back()], element, device);
  }
  return Layout::dense(Box::of_shape(padded), order).strides;
}

}  // namespace weft::detail
