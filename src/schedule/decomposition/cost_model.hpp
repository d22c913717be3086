#pragma once

#include "schedule/decomposition/decomposition.hpp"

// Users store data in the automatic grid, so its model knows nothing of the machine at hand, the
// precision or the batch. It describes the cluster of bench/exchange/cluster/platform.xml.

namespace weft::detail {

inline constexpr int model_node_ranks = 16;

/// What one batch entry's forward transform takes there. All phases must lie on grids.
double estimated_nanoseconds(const Problem& problem, const Decomposition& decomposition);

/// The pipeline depth that saves the most time, for a rank whose stages read `computed` bytes and
/// that sends `sent` bytes in `messages` messages to other nodes. It is 1 where none pays.
int best_depth(Index computed, Index sent, Index messages, Device device);

}  // namespace weft::detail
