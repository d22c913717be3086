#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

#include "comm/helpers.hpp"
#include "weft/plan_base.hpp"

namespace weft::test {

inline constexpr std::array host_transports{Transport::shared, Transport::alltoall, Transport::p2p,
                                            Transport::pipelined, Transport::datatype};

/// Any memory order for an array over `box`, dense or with gaps.
inline Placement random_placement(Dice& dice, const Box& box) {
  Placement placement{.box = box, .order = Indices::filled(box.dimensions(), 0)};
  std::iota(placement.order.begin(), placement.order.end(), 0);
  if (!dice.one_in(3)) dice.shuffle(placement.order);
  if (dice.one_in(2)) return placement;
  placement.strides = placement.order;
  Index stride = dice.one_in(4) ? 2 : 1;
  for (int level = box.dimensions() - 1; level >= 0; --level) {
    const Index axis = placement.order[level];
    placement.strides[axis] = stride;
    stride = stride * std::max<Index>(box.extent(axis), 1) + dice.between(0, 2);
  }
  placement.order = {};
  if (dice.one_in(2)) placement.batch_stride = stride + 3;
  return placement;
}

/// Calls `visit(point, entry)` for all of a layout.
template <class Visit>
void for_each_point(const Layout& layout, Visit visit) {
  const Box& box = layout.box;
  for (Index number = 0, count = box.count(); number < count * layout.batch; ++number) {
    Indices point = box.lower;
    Index rest = number;
    for (int axis = 0; axis < box.dimensions(); rest /= box.extent(axis++)) {
      point[axis] += rest % box.extent(axis);
    }
    visit(point, rest);
  }
}

/// Differs between any two points of a small array.
inline std::uint64_t fingerprint(const Indices& point, Index entry) {
  auto hash = static_cast<std::uint64_t>(entry + 1);
  for (const Index index : point) hash = hash * 1009 + static_cast<std::uint64_t>(index + 100);
  return hash * 0x9e3779b97f4a7c15;
}

}  // namespace weft::test
