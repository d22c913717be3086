#pragma once

#include <optional>
#include <vector>

#include "schedule/distribution.hpp"
#include "schedule/problem.hpp"

namespace weft::detail {

/// The time that the data spends in one distribution.
struct Phase {
  Distribution distribution;
  /// What is transformed there, in forward order. Only the first and last phase may have none.
  Indices axes;
};

/// The sides for which the caller gave boxes.
struct GivenSides {
  std::optional<GivenBoxes> input;
  std::optional<GivenBoxes> output;
};

/// The way of a forward transform from the input's distribution to the output's.
struct Itinerary {
  std::vector<Phase> phases;
  /// In elements that the busiest rank sweeps or sends.
  double cost = 0;
  /// It has slabs that the options forbid, because the rank count leaves nothing else.
  bool forbidden_slab = false;
};

/// Takes the fewest exchanges that keep the ranks busy.
Itinerary plan_itinerary(const Problem& problem, const GivenSides& given, const Indices& grid,
                         int ranks);

/// The global extents once these axes are transformed.
Indices extents_after(const Problem& problem, AxisSet done);

}  // namespace weft::detail
