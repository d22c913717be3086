#pragma once

#include <optional>
#include <vector>

#include "schedule/phases.hpp"

namespace weft::detail {

/// A 1-D transform that the ranks share, through FFTs of `rows` × `columns` points.
struct LongAxis {
  Index rows = 1;
  Index columns = 1;
  /// Those FFTs make a convolution; see line_factors.hpp.
  bool chirps = false;
  /// Of every rank.
  std::vector<Box> input_boxes;
  std::vector<Box> output_boxes;
};

/// Axis `axis`, cut among the ranks that work between the caller's layouts.
Distribution among_workers(const Problem& problem, int axis, int ranks);

/// Whether the itinerary leaves so many ranks idle that they had better share its one axis.
bool shares_axis(const Problem& problem, const Itinerary& itinerary, int ranks);

/// The boxes are filled in for built-in sides; for a given side, the caller gathers them.
std::optional<LongAxis> find_long_axis(const Problem& problem, const Itinerary& itinerary,
                                       int ranks);

}  // namespace weft::detail
