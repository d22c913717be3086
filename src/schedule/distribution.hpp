#pragma once

#include <optional>
#include <vector>

#include "geometry/neighbour.hpp"
#include "schedule/axis_set.hpp"

namespace weft::detail {

/// One dimension of a grid of ranks: it cuts `axis` into `parts` shares of whole `unit`s.
struct Split {
  int axis = 0;
  Index parts = 1;
  Index unit = 1;

  friend bool operator==(const Split&, const Split&) = default;
};

/// What all ranks know of boxes that the caller gave, and this rank's own.
struct GivenBoxes {
  Box mine;
  /// The axes that every box spans from end to end, unless it is empty.
  AxisSet whole;
  /// Two sides with the same number have the same boxes, apart from their whole axes.
  int identity = 0;

  friend bool operator==(const GivenBoxes& a, const GivenBoxes& b) {
    return a.identity == b.identity;
  }
};

/// Which rank holds what, for any extents of its whole axes.
struct Distribution {
  /// The grid's ranks are numbered row-major, `rank_stride` apart. Other ranks hold nothing.
  std::vector<Split> splits;
  int rank_stride = 1;
  /// Takes the place of the grid.
  std::optional<GivenBoxes> given;

  AxisSet whole() const;
  /// For given boxes, `rank` must be this rank.
  Box box(int rank, const Indices& extents) const;
  /// For a grid: the ranks whose boxes meet `box`, found without visiting the others.
  std::vector<Neighbour> meeting(const Box& box, const Indices& extents) const;
  /// For a grid: the points of its largest box.
  double largest(const Indices& extents) const;

  friend bool operator==(const Distribution&, const Distribution&) = default;
};

}  // namespace weft::detail
