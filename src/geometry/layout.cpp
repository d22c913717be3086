#include "weft/layout.hpp"

#include <algorithm>
#include <numeric>

#include "base/arithmetic.hpp"

namespace weft::inline WEFT_ABI {
namespace {

Indices row_major_order(int dimensions) {
  Indices order = Indices::filled(dimensions, 0);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

}  // namespace

Layout Layout::dense(const Box& box, const Indices& order, Index batch) {
  const Indices natural = row_major_order(box.dimensions());
  const Indices& axes = order.empty() || natural.empty() ? natural : order;
  if (!std::is_permutation(axes.begin(), axes.end(), natural.begin(), natural.end())) {
    detail::refuse("the memory order {", to_string(order, ","), "} must name each of the ",
                   box.dimensions(), " axes once");
  }
  Layout layout{.box = box, .strides = natural, .batch = batch};
  Index stride = 1;
  for (int level = axes.size() - 1; level >= 0; --level) {
    layout.strides[axes[level]] = stride;
    stride = detail::checked_product(stride, std::max<Index>(box.extent(axes[level]), 1));
  }
  layout.batch_stride = box.count();
  return layout;
}

Index Layout::size() const {
  if (box.empty() || batch <= 0) return 0;
  Index last = detail::checked_product(batch - 1, batch_stride);
  for (int axis = 0; axis < box.dimensions(); ++axis) {
    last = detail::checked_sum(last, detail::checked_product(box.extent(axis) - 1, strides[axis]));
  }
  return detail::checked_sum(last, 1);
}

Indices Layout::order() const {
  Indices axes = row_major_order(strides.size());
  // Strides tie only next to an axis of one point, which is then the faster of the two.
  std::sort(axes.begin(), axes.end(), [&](Index a, Index b) {
    if (strides[a] != strides[b]) return strides[a] > strides[b];
    const bool long_a = box.extent(a) > 1;
    return long_a != (box.extent(b) > 1) ? long_a : a < b;
  });
  return axes;
}

Layout Layout::window(const Box& part) const {
  if (!part.empty() && intersect(box, part) != part) {
    detail::refuse("the window ", part, " is not inside the box ", box);
  }
  Layout result = *this;
  result.box = part;
  return result;
}

bool Layout::matches(const Layout& other) const {
  if (size() == 0 || other.size() == 0) return size() == other.size();
  if (box != other.box || batch != other.batch) return false;
  for (int axis = 0; axis < box.dimensions(); ++axis) {
    if (box.extent(axis) > 1 && strides[axis] != other.strides[axis]) return false;
  }
  return batch == 1 || batch_stride == other.batch_stride;
}

std::string to_string(const Layout& layout) {
  std::string text =
      detail::concat(layout.box, " with strides {", to_string(layout.strides, ","), "}");
  if (layout.batch != 1) {
    text += detail::concat(", ", layout.batch, " entries ", layout.batch_stride, " apart");
  }
  return text;
}

}  // namespace weft::inline WEFT_ABI
