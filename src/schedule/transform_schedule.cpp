#include "schedule/transform_schedule.hpp"

#include "geometry/fail.hpp"
#include "schedule/transform_program.hpp"

namespace weft::detail {
namespace {

Program program_in(const Problem& problem, const Journey& journey, Direction direction,
                   const Route& route) {
  const bool in_place = problem.options.in_place;
  Program program = program_of(problem.middle ? "convolution" : name_of(direction),
                               plot_course(problem, journey, direction, route), in_place, route);
  for (const Side* side : {&program.source, &program.target}) {
    if ((side == &program.source && !in_place) || !overlaps_itself(*side)) continue;
    program.refusal =
        concat(program.name, " cannot write to an array whose elements overlap: ", side->layout);
  }
  return program;
}

}  // namespace

std::vector<Program> transform_programs(const Problem& problem, const Journey& journey,
                                        const Route& route) {
  const Direction first = problem.mirrored() ? Direction::backward : Direction::forward;
  std::vector<Program> programs;
  programs.push_back(program_in(problem, journey, first, route));
  if (!problem.middle) programs.push_back(program_in(problem, journey, Direction::backward, route));
  // Overlapping frames can be read, so one direction may be of use without the other.
  if (programs.front().refusal && programs.back().refusal) refuse(*programs.front().refusal);
  return programs;
}

std::vector<std::string> itinerary_notes(const Problem& problem, const Journey& journey,
                                         int ranks) {
  if (const auto& axis = journey.long_axis) {
    return {concat("the axis is ", axis->chirps ? "convolved with a chirp" : "transformed", " as ",
                   axis->rows, " rows of ", axis->columns, " points")};
  }
  const Itinerary& itinerary = journey.itinerary;
  std::vector<std::string> notes;
  if (itinerary.forbidden_slab) {
    notes.push_back(
        concat("slabs are used although an option forbids them, because the layouts and ", ranks,
               " ranks allow no pencils"));
  }
  for (const Phase& phase : itinerary.phases) {
    const Distribution& distribution = phase.distribution;
    if (ranks > 1 && problem.options.middle_ranks != 1 && !distribution.given &&
        distribution.splits.empty() && !phase.axes.empty()) {
      notes.push_back(concat("axis ", phase.axes[0] - 1, " is transformed on one rank"));
    }
  }
  return notes;
}

}  // namespace weft::detail
