#pragma once

#include <vector>

#include "schedule/fold.hpp"
#include "schedule/long_axis.hpp"
#include "schedule/phases.hpp"
#include "schedule/route.hpp"
#include "schedule/side.hpp"

namespace weft::detail {

/// An itinerary, with whom this rank meets on the way.
struct Journey {
  Itinerary itinerary;
  /// For each change of phase that involves given boxes. Between two grids they are computed.
  std::vector<std::optional<Neighbours>> neighbours;
  /// Takes the place of the itinerary's middle.
  std::optional<LongAxis> long_axis;
};

/// The stay of one call in one distribution. All but `arrival` is the same on every rank.
struct Visit {
  /// The first and last axis that are transformed, or -1.
  int first_axis = -1;
  int last_axis = -1;
  /// Along which a pipeline cuts its stages, or -1 if it cannot.
  int chunk_axis = -1;
  /// How the data gets here from the previous visit.
  Neighbours arrival;
  /// The memory order in which the data should arrive, if the visit cares.
  Indices order;
  /// It is the middle of a convolution, and one stage that gives what it takes.
  bool turns_in_place = false;
};

/// A stage that has its steps, but no memory yet. Without steps it copies.
struct Leg {
  Stage stage;
  int visit = 0;
  /// For a copy at either end of a long axis: how it sees the memory on its outer side.
  std::optional<Fold> fold;
  /// What such a copy sends or receives, since its box is the whole line.
  std::vector<Box> parts;

  const Box& result_box() const { return stage.steps.empty() ? stage.box : stage.steps.back().box; }
  Element result_element() const {
    return stage.steps.empty() ? stage.element : stage.steps.back().element;
  }
};

/// What one call does on one rank.
struct Course {
  Side source;
  Side target;
  std::vector<Visit> visits;
  /// Every visit has at least one.
  std::vector<Leg> legs;
};

/// A transform in that direction, or a convolution that starts in it.
Course plot_course(const Problem& problem, const Journey& journey, Direction direction,
                   const Route& route);

}  // namespace weft::detail
