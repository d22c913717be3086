#include "schedule/decomposition/long_axis.hpp"

#include <algorithm>
#include <cmath>

#include "base/arithmetic.hpp"
#include "schedule/problem/line_twiddles.hpp"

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
  return {{{axis, workers, problem.options.split_rule}}, ranks / workers};
}

std::optional<LongAxis> find_long_axis(const Problem& problem, const Distribution& whole_lines,
                                       int ranks) {
  const Index length = problem.axes[1].length;
  if (problem.dimensions() != 2 || problem.line_axis() >= 0 || length < shortest_long_axis) {
    return std::nullopt;
  }
  const Distribution by_rows = among_workers(problem, 1, ranks);
  const Indices extents{problem.options.batch, length};
  if (least_gain(problem) * by_rows.largest(extents) >= whole_lines.largest(extents)) {
    return std::nullopt;
  }
  const KindReduction reduction = reduce_kind(transform_of(problem, 1, Direction::forward));
  const Index rows = balanced_factor(reduction.period);
  const LongAxis direct{rows, reduction.period / rows};
  const LongAxis chirp = chirp_shape(chirp_length(reduction));
  return rows > 1 && cost_of(direct, by_rows) <= cost_of(chirp, by_rows) ? direct : chirp;
}

}  // namespace weft::detail
