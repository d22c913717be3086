#pragma once

#include <optional>
#include <vector>

#include "schedule/decomposition/distribution.hpp"
#include "schedule/decomposition/long_axis.hpp"
#include "schedule/problem/problem.hpp"

namespace weft::detail {

/// The time that the data spends in one distribution.
struct Phase {
  Distribution distribution;
  /// What is transformed there, in forward order. Only the first and last phase may have none.
  Indices axes;
  /// If set, the axis is transformed in these two dimensions, each split among the ranks in turn.
  std::optional<LongAxis> long_axis{};
  /// Whom this rank meets on its way from the previous phase, where the distributions cannot tell.
  std::optional<Neighbours> neighbours{};
};

/// The sides for which the caller gave boxes.
struct GivenSides {
  std::optional<GivenBoxes> input;
  std::optional<GivenBoxes> output;
};

/// The distributions that a forward transform passes through, from the input's to the output's. A
/// backward transform passes through them in reverse.
struct Decomposition {
  std::vector<Phase> phases;
  /// In elements that the busiest rank sweeps or sends.
  double cost = 0;
  /// It has slabs that the options forbid, because the rank count leaves nothing else.
  bool forbidden_slab = false;
  /// The distributions that were compared to find it.
  Index trials = 0;
};

/// Takes the fewest exchanges that keep the ranks busy.
Decomposition decompose(const Problem& problem, const GivenSides& given, const Indices& grid,
                        int ranks);

/// A rank's part of the far side of a convolution.
Layout middle_layout(const Problem& problem, const Decomposition& decomposition, int rank);

/// The global extents once these axes are transformed.
Indices extents_after(const Problem& problem, AxisSet done);

}  // namespace weft::detail
