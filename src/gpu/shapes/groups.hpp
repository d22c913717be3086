#pragma once

#include <array>
#include <vector>

#include "gpu/shapes/tile_shape.hpp"

namespace weft::detail {

/// One direction of the array between two sections: an axis, or a digit of a long line.
struct Dimension {
  int axis = 0;
  Index extent = 1;
  /// What one step adds to the axis in each section, or 0 in the one that transforms along it.
  std::array<Index, 2> weights{1, 1};
  /// Its extent within a group.
  Index inner = extent;
  /// Its stride where the group waits.
  Index step = 0;

  bool shared() const { return weights[0] > 0 && weights[1] > 0; }
};

/// Of two sections, the second reads what the first writes: they are transforms along two axes, or
/// two levels of a long line. Their lines fall into groups, such as planes, that depend on no
/// other.
class Groups {
 public:
  /// A group takes enough of the shared dimensions for `least_bytes`, and for runs of `run` values
  /// where memory runs along one of them.
  Groups(const Section& first, const Section& second, Index run, Index least_bytes);

  /// From the fastest to the slowest in the array between the two.
  std::vector<Dimension> dimensions;

  Index count() const;
  Index bytes() const;
  /// Of a group, in section 0 or 1. A folded tile takes one number for two lines.
  Index numbers(int section, bool folded) const;
  /// The step of the dimension along which that section transforms, and of its sublines.
  Index point_step(int section) const;
  Index subline_step(int section, bool folded) const;
  /// Whether a group holds the mirror image of each of its sublines.
  bool can_fold() const;

  /// Gives each group `blocks` tiles of this shape.
  Walk walk(int section, const TileShape& shape, Index blocks) const;

 private:
  bool is_folded(const Dimension& dimension, int section, bool folded) const;

  std::array<int, 2> axes_;
  Index element_bytes_;
};

}  // namespace weft::detail
