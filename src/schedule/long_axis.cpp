#include "schedule/long_axis.hpp"

#include <algorithm>

#include "schedule/factorisations.hpp"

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

/// The folded parts of every rank's box that meet `box`.
std::vector<Neighbour> parts_meeting(const std::vector<Box>& boxes, const Fold& fold,
                                     const Box& box) {
  std::vector<Neighbour> neighbours;
  for (std::size_t rank = 0; rank < boxes.size(); ++rank) {
    for (const Box& part : folded(boxes[rank], fold)) {
      if (!intersect(part, box).empty()) neighbours.push_back({static_cast<int>(rank), part});
    }
  }
  return neighbours;
}

}  // namespace

std::optional<LongAxis> find_long_axis(const Problem& problem, const Itinerary& itinerary,
                                       int ranks) {
  const Axis& axis = problem.axes[1];
  const Index batch = problem.options.batch;
  if (problem.dimensions() != 2 || itinerary.phases.size() != 3 || problem.middle ||
      axis.kind != Kind::fft || axis.length < shortest_long_axis || axis.modes != axis.length ||
      axis.samples != axis.length) {
    return std::nullopt;
  }
  const Indices extents{batch, axis.length};
  const int confined = problem.options.middle_ranks;
  const int workers = confined > 0 ? std::min(confined, ranks) : ranks;
  const std::vector<Index> divisors = divisors_of(axis.length);
  const Index rows = divisors[(divisors.size() - 1) / 2];
  const Distribution by_rows{{{1, workers}}};
  if (1.5 * by_rows.largest({batch, rows, axis.length / rows}) >
      itinerary.phases[1].distribution.largest(extents)) {
    return std::nullopt;
  }
  return LongAxis{rows, axis.length / rows, workers,
                  boxes_of(itinerary.phases.front().distribution, extents, ranks),
                  boxes_of(itinerary.phases.back().distribution, extents, ranks)};
}

void plot_long_axis(const Problem& problem, const LongAxis& axis, Direction direction,
                    const Route& route, Course& course) {
  const bool forward = direction == Direction::forward;
  const std::vector<Box>& sources = forward ? axis.input_boxes : axis.output_boxes;
  const std::vector<Box>& targets = forward ? axis.output_boxes : axis.input_boxes;
  const Indices extents{problem.options.batch, axis.rows, axis.columns};
  const Fold in{axis.columns, 2};
  const Fold out{axis.rows, 1};
  const Distribution by_columns{{{2, axis.workers}}, route.ranks / axis.workers};
  const Distribution by_rows{{{1, axis.workers}}, route.ranks / axis.workers};
  const Box columns = by_columns.box(route.rank, extents);
  const Box rows = by_rows.box(route.rank, extents);
  // A copy may hold parts of any row, and meets nearly every rank anyway.
  const Box all = Box::of_shape(extents);

  course.visits = {
      {.parts = folded(sources[route.rank], in)},
      {1, 1, 2, {by_columns.meeting(all, extents), parts_meeting(sources, in, columns)}},
      {2, 2, 1, {by_rows.meeting(columns, extents), by_columns.meeting(rows, extents)}},
      {.arrival = {parts_meeting(targets, out, rows), by_rows.meeting(all, extents)},
       .parts = folded(targets[route.rank], out),
       .order = {0, 2, 1}}};
  const auto leg = [&](int visit, const Box& box) -> Leg& {
    const Stage stage{.precision = real_type(problem.type), .box = box, .element = problem.type};
    return course.legs.emplace_back(Leg{stage, visit});
  };
  const auto along = [&](int number) {
    const Index length = extents[number];
    return Transform{number, Kind::fft, direction, length, length, length};
  };
  Transform first = along(1);
  first.twiddle_axis = 2;
  first.twiddle_length = problem.axes[1].length;
  Transform second = along(2);
  second.scale = scale_of(problem, direction);
  leg(0, all).fold = in;
  leg(1, columns).stage.steps = {{first, columns, problem.type}};
  leg(2, rows).stage.steps = {{second, rows, problem.type}};
  leg(3, all).fold = out;
}

}  // namespace weft::detail
