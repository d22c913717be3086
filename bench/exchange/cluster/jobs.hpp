#pragma once

#include <string>
#include <vector>

#include "weft/plan.hpp"

// All of these are collective over the world, and throw on all ranks if a result is wrong.

namespace weft::bench {

struct Outcome {
  Report report;
  /// Of the fastest forward call, on its slowest rank.
  double milliseconds = 0;
  /// Relative L2, against the closed form.
  double error = 0;
};

/// A complex transform in double precision.
Outcome transform_ramp(const Indices& shape, const Options& options, int calls);

/// Every kind of job on every host transport.
void check_jobs();

/// The cost model's estimate and the time of each grid or, without any, of each candidate.
void compare_grids(const Indices& shape, const std::vector<Indices>& grids);

/// Throws on all ranks unless `right` holds on all.
void require(bool right, const std::string& job);

int world_rank();
int world_size();

}  // namespace weft::bench
