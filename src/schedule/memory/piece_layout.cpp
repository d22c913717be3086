#include "schedule/memory/piece_layout.hpp"

#include "base/arithmetic.hpp"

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

/// A stride starts on a cache line, and on a CPU avoids sizes that map to few cache sets, if that
/// keeps it within 5% of the `dense` one.
Index padded_stride(Index stride, Index dense, Element element, Device device) {
  const auto size = static_cast<Index>(element.bytes);
  Index bytes = round_up(stride * size, device == Device::gpu ? 128 : 64);
  if (device == Device::cpu && bytes % 1024 == 0) bytes += 64;
  const bool cheap = bytes - dense * size <= dense * size / 21;
  return cheap && bytes % size == 0 ? bytes / size : stride;
}

}  // namespace

Indices piece_strides(const Indices& extents, Element element, const Traversal& traversal,
                      Device device) {
  Indices order = memory_order(extents.size(), traversal);
  if (traversal.writer_axis < 0 && traversal.reader_axis < 0) {
    return Layout::dense(Box::of_shape(extents), order).strides;
  }
  // Rows that end within a cache line follow each other as in the caller's array, so that tiles
  // and streamed stores run on from one to the next.
  const bool cpu = device == Device::cpu;
  const bool ragged =
      extents[order.back()] * static_cast<Index>(element.bytes) % (cpu ? 64 : 128) != 0;
  const bool joined = ragged && traversal.order.empty();
  if (joined) order = memory_order(extents.size(), {});
  Indices strides = extents;
  Index stride = 1;
  Index dense = 1;
  for (int depth = 0; depth < order.size(); ++depth) {
    const Index axis = order[order.size() - 1 - depth];
    const bool padded = depth == 1 ? !joined : depth == 2 && cpu;
    strides[axis] = padded ? padded_stride(stride, dense, element, device) : stride;
    stride = checked_product(strides[axis], extents[axis]);
    dense *= extents[axis];
  }
  return strides;
}

}  // namespace weft::detail
