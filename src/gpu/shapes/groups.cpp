#include "gpu/shapes/groups.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"

namespace weft::detail {
namespace {

std::vector<Dimension> dimensions_between(const Section& first, const Section& second) {
  const End& between = second.source;
  std::vector<Dimension> dimensions;
  for (const int axis : between.fastest_first()) {
    if (axis != first.axis() || axis != second.axis()) {
      dimensions.push_back({axis,
                            between.box.extent(axis),
                            {axis == first.axis() ? 0 : 1, axis == second.axis() ? 0 : 1}});
      continue;
    }
    const Index span = first.levels.back().span;
    const Level& next = second.levels.front();
    const Index rest = next.sublines() / next.span;
    dimensions.push_back({axis, span, {1, 1}});
    dimensions.push_back({axis, next.span / span, {0, span}});
    dimensions.push_back({axis, rest, {span, next.span}});
    dimensions.push_back({axis, next.radix, {span * rest, 0}});
  }
  std::erase_if(dimensions, [](const Dimension& one) { return one.shared() && one.extent == 1; });
  return dimensions;
}

/// Whether the source of section 0, or the destination of section 1, runs along a shared dimension.
bool runs_along_shared(const std::vector<Dimension>& dimensions, const End& end, int section) {
  const int axis = fastest_axis(end.fastest_first(), end.box.extents());
  return std::ranges::any_of(dimensions, [&](const Dimension& one) {
    return one.shared() && one.axis == axis && one.weights[section] == 1;
  });
}

}  // namespace

Groups::Groups(const Section& first, const Section& second, Index run, Index least_bytes)
    : dimensions(dimensions_between(first, second)),
      axes_{first.axis(), second.axis()},
      element_bytes_(static_cast<Index>(second.source.element.bytes)) {
  for (Dimension& dimension : dimensions) {
    if (dimension.shared()) dimension.inner = 1;
  }
  const bool runs = runs_along_shared(dimensions, first.source, 0) ||
                    runs_along_shared(dimensions, second.destination, 1);
  Index wanted = runs ? run : 1;
  while (wanted * bytes() < least_bytes) wanted *= 2;
  for (Dimension& dimension : dimensions) {
    if (!dimension.shared()) continue;
    dimension.inner = std::min(wanted, dimension.extent);
    // Only a whole axis can tell where a group overhangs it.
    while (dimension.axis == axes_[0] && dimension.extent % dimension.inner != 0) ++dimension.inner;
    wanted = ceil_div(wanted, dimension.inner);
  }
}

Index Groups::count() const {
  Index count = 1;
  for (const Dimension& dimension : dimensions)
    count *= ceil_div(dimension.extent, dimension.inner);
  return count;
}

Index Groups::bytes() const {
  Index bytes = element_bytes_;
  for (const Dimension& dimension : dimensions) bytes *= dimension.inner;
  return bytes;
}

bool Groups::is_folded(const Dimension& dimension, int section, bool folded) const {
  return folded && dimension.axis == axes_[section] && dimension.weights[section] > 0;
}

Index Groups::numbers(int section, bool folded) const {
  Index count = 1;
  for (const Dimension& dimension : dimensions) {
    if (dimension.weights[section] == 0) continue;
    count *= ceil_div(dimension.inner, is_folded(dimension, section, folded) ? 2 : 1);
  }
  return count;
}

Index Groups::point_step(int section) const {
  return std::ranges::find(dimensions, 0, [&](const auto& one) { return one.weights[section]; })
      ->step;
}

Index Groups::subline_step(int section, bool folded) const {
  return folded ? point_step(1 - section) : 0;
}

bool Groups::can_fold() const {
  return std::ranges::none_of(
      dimensions, [&](const Dimension& one) { return one.shared() && one.axis == axes_[0]; });
}

Walk Groups::walk(int section, const TileShape& shape, Index blocks) const {
  std::vector<Digit> within;
  std::vector<Digit> across;
  for (const Dimension& dimension : dimensions) {
    const auto& [axis, extent, weights, inner, step] = dimension;
    const Index weight = weights[section];
    if (is_folded(dimension, section, shape.folded)) {
      within.push_back({axis, ceil_div(extent, 2)});
    } else if (weight > 0) {
      within.push_back({axis, inner, weight, 0, step});
      across.push_back(
          {axis, ceil_div(extent, inner), weight * inner, extent % inner == 0 ? 0 : extent});
    }
  }
  return {
      concat("GroupedWalk<", blocks, ", ", walk_of(within).type, ", ", walk_of(across).type, ">"),
      count() * blocks * shape.slots()};
}

}  // namespace weft::detail
