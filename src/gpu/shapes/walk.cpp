#include "gpu/shapes/walk.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"

namespace weft::detail {

Walk make_walk(const Indices& extents, const std::vector<int>& axes, const Patch& patch) {
  Walk walk;
  Indices covered = Indices::filled(extents.size(), 1);
  const auto add_digit = [&](int axis, Index extent) {
    if (extent == 1) return;
    const Index weight = covered[axis];
    covered[axis] *= extent;
    walk.type += concat(", Digit<", axis, ", ", extent, ", ", weight, ", ",
                        covered[axis] > extents[axis] ? extents[axis] : 0, ">");
    walk.count *= extent;
  };
  add_digit(patch.first_axis, patch.first_extent);
  add_digit(patch.second_axis, patch.second_extent);
  for (const int axis : axes) add_digit(axis, ceil_div(extents[axis], covered[axis]));
  const bool wide = walk.count >= Index{1} << 31;
  walk.type = concat("Walk<unsigned", wide ? " long long" : "", walk.type, ">");
  return walk;
}

int fastest_axis(const std::vector<int>& axes, const Indices& extents) {
  const auto found = std::ranges::find_if(axes, [&](int axis) { return extents[axis] > 1; });
  return found == axes.end() ? axes.front() : *found;
}

}  // namespace weft::detail
