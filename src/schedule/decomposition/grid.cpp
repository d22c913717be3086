#include "schedule/decomposition/grid.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "schedule/decomposition/cost_model.hpp"
#include "schedule/decomposition/distribution.hpp"
#include "schedule/problem/formulas.hpp"

namespace weft::detail {
namespace {

constexpr std::size_t most_grids = 8;

/// `grid[i]` ranks share the i-th of these.
Indices splittable_axes(const Problem& problem) {
  Indices axes;
  for (const Index axis : problem.chain()) {
    if (!problem.options.whole_axes.contains(axis - 1)) axes.push_back(axis);
  }
  return axes;
}

/// Whether the caller has sized something for the boxes of the automatic grid.
bool relies_on_boxes(const Problem& problem) {
  const ProblemOptions& options = problem.options;
  const auto sized = [](const Placement& side) {
    return !side.box && (!side.strides.empty() || side.batch_stride != 0);
  };
  const auto multiplies = [](const std::vector<Operation>& list) {
    return std::any_of(list.begin(), list.end(), [](const Operation& operation) {
      const Formula* formula = formula_in(operation);
      return formula != nullptr ? std::ranges::any_of(formula->variables, &Variable::data)
                                : std::holds_alternative<Multiply>(operation);
    });
  };
  return sized(options.input) || sized(options.output) || multiplies(options.forward.load) ||
         multiplies(options.forward.store) || multiplies(options.backward.load) ||
         multiplies(options.backward.store) ||
         (problem.middle && multiplies(problem.middle->operations));
}

struct Candidate {
  Indices grid;
  bool forbidden_slab = false;
  /// The points that the busiest rank sweeps or sends, and what the grid is ranked by.
  double work = 0;
  double cost = 0;
  Index trials = 0;
};

Candidate assess(const Problem& problem, const Indices& grid, int ranks) {
  const Decomposition decomposition = decompose(problem, {}, grid, ranks);
  // The work of a forbidden slab has a penalty that puts it behind every time.
  const bool by_work = ranks <= model_node_ranks || decomposition.forbidden_slab;
  return {grid, decomposition.forbidden_slab, decomposition.cost,
          by_work ? decomposition.cost : estimated_nanoseconds(problem, decomposition),
          decomposition.trials};
}

/// The simplest grid that no later one beats by a tenth, and then the others by their cost.
std::vector<Candidate> ranked_candidates(const Problem& problem, int places, int ranks,
                                         Index most_trials) {
  const double share = static_cast<double>(problem.physical_extents().product()) / ranks;
  std::vector<Candidate> candidates;
  std::size_t best = 0;
  Index trials = 0;
  for (const Indices& grid : factorisations(ranks, places, std::max(places - 1, 2))) {
    // Three factors cost an exchange more, which pays only where two leave ranks idle.
    const bool three = std::count(grid.begin(), grid.end(), 1) + 3 == grid.size();
    if (three && (candidates[best].work < 7 * share || share < 1)) break;
    candidates.push_back(assess(problem, grid, ranks));
    trials += candidates.back().trials;
    if (trials > most_trials) {
      refuse(places, " axes on ", ranks, " ranks have too many grids to compare in a dry run; ",
             "give a grid");
    }
    if (candidates.back().cost < 0.9 * candidates[best].cost) best = candidates.size() - 1;
  }
  candidates[best].cost = 0;
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const Candidate& a, const Candidate& b) { return a.cost < b.cost; });
  return candidates;
}

}  // namespace

Distribution input_distribution(const Problem& problem, const Indices& grid, int ranks) {
  Distribution result;
  const SplitRule rule = problem.options.split_rule;
  if (problem.options.split_batch) {
    if (ranks > 1) result.splits.push_back({0, ranks, rule, problem.batch_unit()});
    return result;
  }
  const Indices axes = splittable_axes(problem);
  if (std::any_of(grid.begin(), grid.end(), [](Index parts) { return parts < 1; }) ||
      grid.product() != ranks) {
    refuse("the grid ", grid, " does not have the ", ranks, ranks == 1 ? " rank" : " ranks",
           " of the communicator");
  }
  for (int place = 0; place < grid.size(); ++place) {
    if (grid[place] == 1) continue;
    if (place >= axes.size()) {
      refuse("the grid ", grid, " has more dimensions than the ", axes.size(),
             " that can be split");
    }
    result.splits.push_back({static_cast<int>(axes[place]), grid[place], rule});
  }
  return result;
}

Distribution output_distribution(const Problem& problem, Distribution input) {
  Indices transformed;
  for (const Index axis : problem.chain()) {
    if (problem.axes[axis].kind != Kind::none) transformed.push_back(axis);
  }
  if (transformed.empty() || !input.whole()[transformed.back()]) return input;
  for (Split& split : input.splits) {
    const Index* place = std::find(transformed.begin(), transformed.end(), split.axis);
    if (place != transformed.end()) split.axis = static_cast<int>(place[1]);
  }
  return input;
}

bool uses_grid(const Problem& problem, const GivenSides& given) {
  const ProblemOptions& options = problem.options;
  if (!given.input) return true;
  if (given.output || options.output_layout == OutputLayout::like_input) return false;
  return !options.grid.empty() || !options.whole_axes.empty() || problem.dimensions() == 2;
}

std::vector<Indices> candidate_grids(const Problem& problem, const GivenSides& given, int ranks,
                                     Index most_trials) {
  const ProblemOptions& options = problem.options;
  if (!uses_grid(problem, given)) return {Indices{}};
  if (!options.grid.empty()) return {options.grid};
  const int places = splittable_axes(problem).size();
  if (ranks == 1 || options.split_batch || places == 0) return {{ranks}};

  // Given boxes do not take part, so that a built-in side lies as it would without them.
  Problem plain = problem;
  plain.middle.reset();
  plain.options.middle_ranks = 0;
  plain.options.output_layout = OutputLayout::transposed;
  std::vector<Indices> grids;
  for (const Candidate& candidate : ranked_candidates(plain, places, ranks, most_trials)) {
    if (grids.empty() || !candidate.forbidden_slab) grids.push_back(candidate.grid);
    if (grids.size() == most_grids || relies_on_boxes(problem)) break;
  }
  return grids;
}

}  // namespace weft::detail
