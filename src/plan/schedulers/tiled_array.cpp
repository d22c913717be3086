#include "plan/schedulers/tiled_array.hpp"

#include <algorithm>
#include <numeric>

#include "base/arithmetic.hpp"
#include "comm/directory/directory.hpp"

namespace weft::detail {
namespace {

/// Leaves room to add widths and periods without overflow.
constexpr Index farthest_index = Index{1} << 60;

void check_element(Element element) {
  if (element.bytes == 0 || element.bytes > static_cast<std::size_t>(farthest_index)) {
    refuse("an element cannot have ", element.bytes, " bytes");
  }
  if (element.type != ElementType::opaque && element.bytes != size_of(element.type)) {
    refuse("a ", element.type, " element does not have ", element.bytes, " bytes");
  }
}

Box built_in_box(const Channel& channel, const Box& whole) {
  const Indices& cartesian = channel.cartesian_grid();
  Box box = split_box(whole.extents(), cartesian.empty() ? Indices{channel.size()} : cartesian,
                      channel.rank());
  for (int axis = 0; axis < box.dimensions(); ++axis) {
    box.lower[axis] += whole.lower[axis];
    box.upper[axis] += whole.lower[axis];
  }
  return box;
}

/// Whether strides are those of a dense array of `box`, perhaps padded for a real transform.
bool fits_tightly(const Indices& strides, const Box& box) {
  Index span = 1;
  Index padded_span = 1;
  const Indices order = Layout{.box = box, .strides = strides}.order();
  for (int level = order.size() - 1; level >= 0; --level) {
    const Index stride = strides[order[level]];
    if (stride != span && stride != padded_span) return false;
    const Index extent = box.extent(order[level]);
    span = checked_product(stride, extent);
    padded_span = checked_product(stride, 2 * (extent / 2 + 1));
  }
  return true;
}

}  // namespace

void TiledArray::check_whole(const Box& whole) {
  if (whole.lower.size() != whole.upper.size() || whole.dimensions() > max_dimensions ||
      whole.empty()) {
    refuse("the index space ", whole, " must have 1 to ", max_dimensions,
           " axes, each with at least one point");
  }
  for (int axis = 0; axis < whole.dimensions(); ++axis) {
    if (whole.lower[axis] < -farthest_index || whole.upper[axis] > farthest_index) {
      refuse("the index space ", whole, " reaches beyond 2^60");
    }
  }
  whole.count();
}

TiledArray::TiledArray(const Channel& channel, std::string name, const Box& whole, Element element,
                       const Placement& placement, Index batch, const Indices& widths)
    : name_(std::move(name)), whole_(whole), given_(placement.box.has_value()) {
  check_whole(whole);
  check_element(element);
  if (batch < 1) refuse("the batch must be at least 1, not ", batch);
  side_ = {.element = element, .shape = whole.extents(), .origin = whole.lower, .batch = batch};
  check_placement(placement, side_.shape, side_.origin, name_);
  box_ = given_ ? *placement.box : built_in_box(channel, whole);
  if (box_.dimensions() == 0) box_ = {whole.lower, whole.lower};
  const Box grown =
      internal_box(widths.empty() ? box_ : box_.grown(widths), side_.origin, 0, batch);
  place(side_, placement, grown);
  if (!widths.empty() && !placement.strides.empty() && overlaps_itself(side_) &&
      fits_tightly(placement.strides, box_)) {
    const Indices order = Layout{.box = box_, .strides = placement.strides}.order();
    place(side_, {.order = order, .separate = placement.separate}, grown);
  }
}

std::string TiledArray::describe_contents() const {
  return concat("index space: ", whole_, "; element: ", side_.element.type, " of ",
                side_.element.bytes, " bytes; batch: ", side_.layout.batch);
}

std::string TiledArray::describe_placement() const {
  return concat(name_, " boxes: ", given_ ? "given" : "built in");
}

void TiledArray::check_tiling(Channel& channel) const {
  if (given_) detail::check_tiling(channel, whole_, box_, name_);
}

Indices TiledArray::prevailing_order(Channel& channel) const {
  // Every rank votes for the level of each axis, with the weight of its share of the points.
  const Index weight = box_.empty() ? 0 : 1 + box_.count() / ceil_div(whole_.count(), 1 << 30);
  const Indices own = side_.layout.order();
  Indices levels = Indices::filled(own.size() + 1, 0);
  for (int level = 0; level < own.size(); ++level) levels[own[level] + 1] = level * weight;
  channel.sum({levels.begin(), levels.end()});
  Indices order = levels;
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return levels[a] < levels[b]; });
  return order;
}

}  // namespace weft::detail
