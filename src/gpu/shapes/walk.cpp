#include "gpu/shapes/walk.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"

namespace weft::detail {

Walk walk_of(const std::vector<Digit>& digits) {
  Walk walk;
  for (const auto& [axis, extent, weight, limit, step] : digits) {
    if (extent == 1) continue;
    walk.type += concat(", Digit<", axis, ", ", extent, ", ", weight, ", ", limit, ", ", step, ">");
    walk.count *= extent;
  }
  const bool wide = walk.count >= Index{1} << 31;
  walk.type = concat("Walk<unsigned", wide ? " long long" : "", walk.type, ">");
  return walk;
}

Walk make_walk(const Indices& extents, const std::vector<int>& axes, const Patch& patch) {
  std::vector<Digit> digits;
  Indices covered = Indices::filled(extents.size(), 1);
  const auto add_digit = [&](int axis, Index extent) {
    const Index weight = covered[axis];
    covered[axis] *= extent;
    digits.push_back({axis, extent, weight, covered[axis] > extents[axis] ? extents[axis] : 0});
  };
  add_digit(patch.first_axis, patch.first_extent);
  add_digit(patch.second_axis, patch.second_extent);
  for (const int axis : axes) add_digit(axis, ceil_div(extents[axis], covered[axis]));
  return walk_of(digits);
}

int fastest_axis(const std::vector<int>& axes, const Indices& extents) {
  const auto found = std::ranges::find_if(axes, [&](int axis) { return extents[axis] > 1; });
  return found == axes.end() ? axes.front() : *found;
}

}  // namespace weft::detail
