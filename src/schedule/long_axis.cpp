#include "schedule/long_axis.hpp"

#include <algorithm>
#include <cmath>

#include "geometry/arithmetic.hpp"
#include "geometry/factors.hpp"
#include "schedule/line_factors.hpp"

namespace weft::detail {
namespace {

/// Below this, one rank does the line sooner than a third exchange would.
constexpr Index shortest_long_axis = 1024;
/// Up to here one rank keeps all its factors in tables, and the line in a cache.
constexpr Index longest_cached_axis = Index{1} << 16;

/// How many times fewer points the busiest rank must get, for sharing to pay.
double least_gain(const Problem& problem) {
  const Axis& axis = problem.axes[1];
  // Real data is shared as complex data, which doubles the work.
  if (axis.kind == Kind::rfft && is_smooth(axis.length)) return 2.5;
  if (axis.length > longest_cached_axis) return 1.5;
  const bool plain = axis.kind == Kind::fft && axis.modes == axis.length && !problem.middle;
  return plain && balanced_factor(axis.length) > 1 ? 1.5 : 2.5;
}

std::vector<Box> boxes_of(const Distribution& distribution, const Indices& extents, int ranks) {
  std::vector<Box> boxes;
  for (int rank = 0; rank < ranks && !distribution.given; ++rank) {
    boxes.push_back(distribution.box(rank, extents));
  }
  return boxes;
}

/// The least length from `least` on that fills whole vectors and has only the fastest radices.
Index fast_length(Index least) {
  for (Index length = round_up(least, 8);; length += 8) {
    Index rest = length;
    for (const Index prime : {2, 3, 5}) {
      while (rest % prime == 0) rest /= prime;
    }
    if (rest == 1) return length;
  }
}

/// Nearly a square, with the fewest points from `least` on.
LongAxis chirp_shape(Index least) {
  const auto side = static_cast<Index>(std::sqrt(least));
  LongAxis best;
  for (Index rows = fast_length(side * 3 / 4); !best.chirps || rows <= side;
       rows = fast_length(rows + 1)) {
    const Index columns = fast_length(ceil_div(least, rows));
    if (!best.chirps || rows * columns <= best.rows * best.columns) best = {rows, columns, true};
  }
  return best;
}

/// In points that the busiest rank transforms.
double cost_of(const LongAxis& axis, const Distribution& by_rows) {
  const bool twice = axis.chirps || !is_smooth(axis.columns);
  return (twice ? 2 : 1) * by_rows.largest({1, axis.rows, axis.columns});
}

}  // namespace

Distribution among_workers(const Problem& problem, int axis, int ranks) {
  const int confined = problem.options.middle_ranks;
  const int workers = confined > 0 ? std::min(confined, ranks) : ranks;
  return {{{axis, workers}}, ranks / workers};
}

bool shares_axis(const Problem& problem, const Itinerary& itinerary, int ranks) {
  const Axis& axis = problem.axes[1];
  if (problem.dimensions() != 2 || itinerary.phases.size() != 3 || problem.line_axis() >= 0 ||
      axis.length < shortest_long_axis) {
    return false;
  }
  const Indices extents{problem.options.batch, axis.length};
  return least_gain(problem) * among_workers(problem, 1, ranks).largest(extents) <
         itinerary.phases[1].distribution.largest(extents);
}

std::optional<LongAxis> find_long_axis(const Problem& problem, const Itinerary& itinerary,
                                       int ranks) {
  if (!shares_axis(problem, itinerary, ranks)) return std::nullopt;
  const LineSum sum = line_sum(problem, Direction::forward);
  const Index rows = balanced_factor(sum.period);
  const LongAxis direct{rows, sum.period / rows};
  const LongAxis chirp = chirp_shape(chirp_length(sum));
  const Distribution by_rows = among_workers(problem, 1, ranks);
  LongAxis axis = rows > 1 && cost_of(direct, by_rows) <= cost_of(chirp, by_rows) ? direct : chirp;
  const std::vector<Phase>& phases = itinerary.phases;
  axis.input_boxes = boxes_of(phases.front().distribution, problem.physical_extents(), ranks);
  axis.output_boxes = boxes_of(phases.back().distribution, problem.spectral_extents(), ranks);
  return axis;
}

}  // namespace weft::detail
