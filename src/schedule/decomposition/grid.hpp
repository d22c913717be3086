#pragma once

#include <limits>
#include <vector>

#include "schedule/decomposition/decomposition.hpp"

// The built-in layouts. Users store data in them, so docs/guide.md states these rules, and they
// depend on the problem and the rank count alone.

namespace weft::detail {

/// Refuses a grid that does not fit the problem and the ranks.
Distribution input_distribution(const Problem& problem, const Indices& grid, int ranks);

/// Each split of a transformed axis moves on to the next, if the last of them is free.
Distribution output_distribution(const Problem& problem, Distribution input);

/// Whether either side has a built-in layout on a grid.
bool uses_grid(const Problem& problem, const GivenSides& given);

/// The grids that the plan may use: the automatic choice, and then others by estimated cost. It
/// refuses a search that compares more than `most_trials` distributions.
std::vector<Indices> candidate_grids(const Problem& problem, const GivenSides& given, int ranks,
                                     Index most_trials = std::numeric_limits<Index>::max());

}  // namespace weft::detail
