#pragma once

#include <optional>

#include "schedule/decomposition/distribution.hpp"
#include "schedule/problem/problem.hpp"

namespace weft::detail {

/// The one axis of a 1-D problem as `rows` × `columns` points, so that the ranks can share it.
struct LongAxis {
  Index rows = 1;
  Index columns = 1;
  /// Those points hold a convolution with a chirp; see line_twiddles.hpp.
  bool chirps = false;
};

/// Axis `axis`, cut among the ranks that work between the caller's layouts.
Distribution among_workers(const Problem& problem, int axis, int ranks);

/// How to share the axis, if that pays. `whole_lines` is where it would be transformed otherwise.
std::optional<LongAxis> find_long_axis(const Problem& problem, const Distribution& whole_lines,
                                       int ranks);

}  // namespace weft::detail
