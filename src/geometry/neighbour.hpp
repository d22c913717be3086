#pragma once

#include <vector>

#include "weft/layout.hpp"

namespace weft::detail {

/// A rank and its whole box.
struct Neighbour {
  int rank = 0;
  Box box;
};

/// Whom a rank meets when data moves from one distribution to another. Both lists are sorted by
/// rank, and include the rank itself if its two boxes meet.
struct Neighbours {
  /// The ranks whose new box meets this rank's old one.
  std::vector<Neighbour> targets;
  /// The ranks whose old box meets this rank's new one.
  std::vector<Neighbour> sources;
};

}  // namespace weft::detail
