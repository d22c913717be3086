#pragma once

#include "schedule/phases.hpp"
#include "schedule/side.hpp"

namespace weft::detail {

/// The caller's array on one side of a transform, for a rank that holds the internal box `box`.
Side side_of(const Problem& problem, bool physical, const Box& box, Element element, bool raw);

/// A rank's part of the far side of a convolution.
Layout middle_layout(const Problem& problem, const Itinerary& itinerary, int rank);

}  // namespace weft::detail
