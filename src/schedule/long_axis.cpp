#include "schedule/long_axis.hpp"

#include <algorithm>

#include "geometry/factors.hpp"
#include "schedule/adapter.hpp"

namespace weft::detail {
namespace {

/// Below this, one rank does the line sooner than a third exchange would.
constexpr Index shortest_long_axis = 1024;

std::vector<Box> boxes_of(const Distribution& distribution, const Indices& extents, int ranks) {
  std::vector<Box> boxes;
  for (int rank = 0; rank < ranks && !distribution.given; ++rank) {
    boxes.push_back(distribution.box(rank, extents));
  }
  return boxes;
}

/// One of the caller's arrays, and the stage next to it.
struct LongEnd {
  ElementType type;
  Fold fold;
  /// What this rank holds of the array.
  std::vector<Box> parts;
  /// Who holds what of the stage's box.
  std::vector<Neighbour> holders;
  /// The indices from here on count as zero.
  Index limit;
};

/// Where the array is shorter than the axis, each rank stands in as the holder of the rest of its
/// own stage. That memory is never copied from or to the array.
LongEnd long_end(const Problem& problem, const LongAxis& shared, bool physical, const Fold& fold,
                 const Box& stage, int rank) {
  const Axis& axis = problem.axes[1];
  const std::vector<Box>& boxes = physical ? shared.input_boxes : shared.output_boxes;
  const Index extent = physical ? axis.samples : axis.spectral_extent();
  const bool zero_nyquist = !physical && axis.modes < axis.length && axis.modes % 2 == 0;
  LongEnd end{physical ? problem.type : problem.spectral_type(),
              fold,
              folded(boxes[rank], fold),
              {},
              zero_nyquist ? extent - 1 : extent};
  for (std::size_t holder = 0; holder < boxes.size(); ++holder) {
    for (const Box& part : folded(boxes[holder], fold)) {
      if (!intersect(part, stage).empty()) end.holders.push_back({static_cast<int>(holder), part});
    }
  }
  for (const Box& part : folded({{0, extent}, {problem.options.batch, axis.length}}, fold)) {
    const Box rest = intersect(part, stage);
    if (rest.empty()) continue;
    end.parts.push_back(rest);
    end.holders.push_back({rank, rest});
  }
  return end;
}

}  // namespace

std::optional<LongAxis> find_long_axis(const Problem& problem, const Itinerary& itinerary,
                                       int ranks) {
  const Axis& axis = problem.axes[1];
  const bool halved = axis.kind == Kind::rfft;
  if (problem.dimensions() != 2 || itinerary.phases.size() != 3 || problem.middle ||
      axis.length < shortest_long_axis ||
      !(halved || (axis.kind == Kind::fft && axis.modes == axis.length))) {
    return std::nullopt;
  }
  const Index batch = problem.options.batch;
  const int confined = problem.options.middle_ranks;
  const int workers = confined > 0 ? std::min(confined, ranks) : ranks;
  const Index rows = balanced_factor(axis.length);
  // Real data is shared as complex data, which doubles the work.
  const double share = Distribution{{{1, workers}}}.largest({batch, rows, axis.length / rows});
  if ((halved ? 2.5 : 1.5) * share >
      itinerary.phases[1].distribution.largest({batch, axis.length})) {
    return std::nullopt;
  }
  return LongAxis{
      rows, axis.length / rows, workers,
      boxes_of(itinerary.phases.front().distribution, problem.physical_extents(), ranks),
      boxes_of(itinerary.phases.back().distribution, problem.spectral_extents(), ranks)};
}

void plot_long_axis(const Problem& problem, const LongAxis& axis, Direction direction,
                    const Route& route, Course& course) {
  const bool forward = direction == Direction::forward;
  const Indices extents{problem.options.batch, axis.rows, axis.columns};
  const Distribution by_columns{{{2, axis.workers}}, route.ranks / axis.workers};
  const Distribution by_rows{{{1, axis.workers}}, route.ranks / axis.workers};
  const Box columns = by_columns.box(route.rank, extents);
  const Box rows = by_rows.box(route.rank, extents);
  const LongEnd in = long_end(problem, axis, forward, {axis.columns, 2}, columns, route.rank);
  const LongEnd out = long_end(problem, axis, !forward, {axis.rows, 1}, rows, route.rank);
  // A copy may hold parts of any row, and meets nearly every rank anyway.
  const Box all = Box::of_shape(extents);
  course.visits = {
      {.parts = in.parts},
      {1, 1, 2, {by_columns.meeting(all, extents), in.holders}},
      {2, 2, 1, {by_rows.meeting(columns, extents), by_columns.meeting(rows, extents)}},
      {.arrival = {out.holders, by_rows.meeting(all, extents)},
       .parts = out.parts,
       .order = {0, 2, 1}}};

  const auto along = [&](int number) {
    const Index points = extents[number];
    return Transform{number, Kind::fft, direction, points, points, points};
  };
  const Axis& whole = problem.axes[1];
  Transform first = along(1);
  first.twiddle_axis = 2;
  first.twiddle_length = whole.length;
  Transform second = along(2);
  second.scale = scale_of(problem, direction);

  const ElementType complex = complex_type(problem.type);
  const bool doubles = !is_complex(out.type);
  const auto leg = [&](int visit, const Box& box, ElementType type) -> Leg& {
    const Stage stage{.precision = real_type(complex), .box = box, .element = type};
    return course.legs.emplace_back(Leg{stage, visit});
  };
  leg(0, all, in.type).fold = in.fold;
  std::vector<Step>& opening = leg(1, columns, in.type).stage.steps;
  if (in.type != complex || in.limit < whole.length) {
    opening.push_back(
        adapter_step({in.type, complex, in.fold, in.limit, doubles ? whole.length : 0}, columns));
  }
  opening.push_back({first, columns, complex});
  std::vector<Step>& closing = leg(2, rows, complex).stage.steps;
  closing.push_back({second, rows, complex});
  if (out.type != complex || (forward && whole.modes < whole.length)) {
    closing.push_back(adapter_step({complex, out.type, out.fold, out.limit}, rows));
  }
  leg(3, all, out.type).fold = out.fold;
}

}  // namespace weft::detail
