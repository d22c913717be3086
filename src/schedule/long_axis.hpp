#pragma once

#include <optional>

#include "schedule/legs.hpp"

// A 1-D transform of length n = rows × columns that all ranks share. With input index
// j = j1 × columns + j2 and output index k = k2 × rows + k1, it is a 2-D transform whose first
// stage stores with twiddle factors. Both ends keep their natural order, which takes three
// exchanges.

namespace weft::detail {

/// The factors, if the itinerary would leave ranks idle and the axis can be shared. The boxes are
/// filled in for built-in sides; for a given side, the caller gathers them.
std::optional<LongAxis> find_long_axis(const Problem& problem, const Itinerary& itinerary,
                                       int ranks);

/// The visits and legs between the caller's arrays, or the operations on them.
void plot_long_axis(const Problem& problem, const LongAxis& axis, Direction direction,
                    const Route& route, Course& course);

}  // namespace weft::detail
