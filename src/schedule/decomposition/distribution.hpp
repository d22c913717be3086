#pragma once

#include <optional>
#include <vector>

#include "geometry/axis_set.hpp"
#include "geometry/neighbour.hpp"
#include "weft/choices.hpp"
#include "weft/indices.hpp"

namespace weft::detail {

/// One dimension of a grid of ranks: it cuts `axis` into `parts` shares of whole `unit`s.
struct Split {
  int axis = 0;
  Index parts = 1;
  SplitRule rule = SplitRule::balanced;
  Index unit = 1;

  /// Where share `part` starts, and the share that holds `point`.
  Index start(const Indices& extents, Index part) const;
  Index part_with(const Indices& extents, Index point) const;

  friend bool operator==(const Split&, const Split&) = default;
};

/// What all ranks know of boxes that the caller gave, and this rank's own.
struct GivenBoxes {
  Box mine;
  /// The axes that every box spans from end to end, unless it is empty.
  AxisSet whole;
  /// Two sides with the same number have the same boxes, apart from their whole axes.
  int identity = 0;
  /// Every rank's box. Only a 1-D problem has them.
  std::vector<Box> all{};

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
  /// Whether both are grids that give each rank the same range of `axis`.
  bool splits_alike(const Distribution& other, int axis) const;
  /// If not, `box` answers only for this rank, and `meeting` not at all.
  bool knows_all_boxes() const { return !given || !given->all.empty(); }
  Box box(int rank, const Indices& extents) const;
  /// The ranks whose boxes meet `box`. A grid finds them without visiting the others, and refuses
  /// to list more than `most`.
  std::vector<Neighbour> meeting(const Box& box, const Indices& extents, Index most) const;
  /// For a grid: the points of its largest box.
  double largest(const Indices& extents) const;

  friend bool operator==(const Distribution&, const Distribution&) = default;
};

/// Ways to write `ranks` as a product with one factor for each of `places`. Those with fewer
/// factors above 1 come first, then those that have them earlier, then the squarer ones. There are
/// at most `most` such factors, and three or more only in neighbouring places.
std::vector<Indices> factorisations(Index ranks, int places, int most);

}  // namespace weft::detail
