#include "schedule/sides.hpp"

#include <algorithm>

namespace weft::detail {

Side side_of(const Problem& problem, bool physical, const Box& box, Element element, bool raw) {
  const Options& options = problem.options;
  const Indices extents = physical ? problem.physical_extents() : problem.spectral_extents();
  Side side{.element = element,
            .shape = {extents.begin() + 1, extents.end()},
            .origin = options.origin,
            .raw = raw};
  // Both sides are row-major unless the caller says otherwise.
  Placement placement = physical ? options.input : options.output;
  if (!physical && options.output_layout == OutputLayout::like_input && placement.order.empty() &&
      placement.strides.empty()) {
    placement.order = options.input.order;
  }
  Indices padded;
  const int halved = problem.halved_axis();
  if (physical && options.in_place && halved >= 0 && box.extent(halved) == extents[halved]) {
    const Indices own = box.extents();
    padded = {own.begin() + 1, own.end()};
    padded[halved - 1] = std::max(extents[halved], 2 * problem.axes[halved].spectral_extent());
  }
  place(side, placement, box, padded);
  return side;
}

Layout middle_layout(const Problem& problem, const Itinerary& itinerary, int rank) {
  const bool mirrored = problem.mirrored();
  const Phase& far = mirrored ? itinerary.phases.front() : itinerary.phases.back();
  const Indices extents = mirrored ? problem.physical_extents() : problem.spectral_extents();
  Side side{.element = problem.type, .origin = problem.options.origin};
  place(side, {}, far.distribution.box(rank, extents));
  return side.layout;
}

}  // namespace weft::detail
