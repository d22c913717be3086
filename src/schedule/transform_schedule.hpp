#pragma once

#include <string>
#include <vector>

#include "schedule/legs.hpp"
#include "schedule/program.hpp"

namespace weft::detail {

/// Forward and backward, or the one program of a convolution.
std::vector<Program> transform_programs(const Problem& problem, const Journey& journey,
                                        const Route& route);

/// What the user should know of an itinerary.
std::vector<std::string> itinerary_notes(const Problem& problem, const Journey& journey, int ranks);

}  // namespace weft::detail
