// The cost model is no part of the public API, so this file alone reaches into the library.

#include <cstdio>

#include "jobs.hpp"
#include "schedule/decomposition/cost_model.hpp"
#include "schedule/decomposition/grid.hpp"

namespace weft::bench {

void compare_grids(const Indices& shape, const std::vector<Indices>& grids) {
  constexpr int calls = 4;
  const int ranks = world_size();
  const detail::Problem problem = detail::make_problem(shape, ElementType::complex128, {}, {}, {});
  const std::vector<Indices> candidates = detail::candidate_grids(problem, {}, ranks);
  if (world_rank() == 0) {
    std::printf("%s on %d ranks, where the automatic grid is %s\n", to_string(shape).c_str(), ranks,
                to_string(candidates[0]).c_str());
  }
  for (const Indices& grid : grids.empty() ? candidates : grids) {
    const Outcome outcome = transform_ramp(shape, {.grid = grid}, calls);
    if (world_rank() != 0) continue;
    const double estimate =
        detail::estimated_nanoseconds(problem, detail::decompose(problem, {}, grid, ranks));
    std::printf("  %-8s %4d peers: estimated %7.3f ms, took %7.3f ms\n", to_string(grid).c_str(),
                outcome.report.programs[0].peers, 1e-6 * estimate, outcome.milliseconds);
  }
}

}  // namespace weft::bench
