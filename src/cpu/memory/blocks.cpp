#include "cpu/memory/blocks.hpp"

#include <algorithm>
#include <limits>

#include "base/arithmetic.hpp"
#include "cpu/kernels.hpp"

namespace weft::detail::cpu {

Index Cuts::count() const {
  Index count = 1;
  for (const Index axis : axes) count *= ceil_div(box.extent(axis), extents[axis]);
  return count;
}

Box Cuts::part(Index number) const {
  Box part = box;
  for (const Index axis : axes) {
    const Index parts = ceil_div(box.extent(axis), extents[axis]);
    part.lower[axis] += number % parts * extents[axis];
    part.upper[axis] = std::min(box.upper[axis], part.lower[axis] + extents[axis]);
    number /= parts;
  }
  return part;
}

Cuts cut_box(const Box& box, AxisSet whole, const Indices& order, Index second, Index points,
             Index tile_lines) {
  constexpr Index huge_points = 1 << 19;
  Cuts cuts{box, box.extents(), {}};
  Index taken = 1;
  Index longest = 1;
  for (const Index axis : order) {
    if (whole[axis]) {
      taken *= box.extent(axis);
      if (axis > 0) longest = std::max(longest, box.extent(axis));
      cuts.box.lower[axis] = 0;
      cuts.box.upper[axis] = std::numeric_limits<Index>::max();
    } else {
      cuts.axes.push_back(axis);
      cuts.extents[axis] = 1;
    }
  }
  const Index own_lines = taken / (whole[0] ? box.extent(0) : 1) / longest;
  const auto grow = [&](Index axis, Index wanted) {
    if (whole[axis] || wanted <= cuts.extents[axis]) return;
    const Index extent = box.extent(axis);
    Index even = ceil_div(extent, std::max<Index>(extent / wanted, 1));
    if (wanted >= tile_lines) {
      // Evening out a few lines must not add a whole tile to a small part.
      if (wanted <= 4 * tile_lines) even = wanted;
      even = std::min(extent, round_up(even, tile_lines));
    }
    taken = taken / cuts.extents[axis] * even;
    cuts.extents[axis] = even;
  };
  const auto grow_to_tile = [&](Index axis) {
    grow(axis, std::min(tile_lines, huge_points / taken));
  };
  grow_to_tile(order[0]);
  grow_to_tile(second);
  // With several whole axes, each supplies lines for the others.
  if (own_lines < tile_lines && !cuts.axes.empty() && cuts.extents[second] < tile_lines) {
    grow_to_tile(cuts.axes[0]);
  }
  for (const Index axis : cuts.axes) grow(axis, points / (taken / cuts.extents[axis]));
  return cuts;
}

Index scratch_strides(const Indices& extents, const Indices& order, Index element_bytes,
                      bool joined, Indices& strides) {
  strides = Indices::filled(extents.size(), 0);
  Index size = 1;
  for (const Index axis : order) {
    const Index bytes = size * element_bytes;
    const bool pads =
        joined && axis == order[1] ? bytes % (8 * cache_line) == 0 : bytes >= 4 * cache_line;
    if (pads && cache_line % element_bytes == 0) {
      size = (round_up(size * element_bytes, cache_line) | cache_line) / element_bytes;
    }
    strides[axis] = size;
    size *= extents[axis];
  }
  return size * element_bytes;
}

}  // namespace weft::detail::cpu
