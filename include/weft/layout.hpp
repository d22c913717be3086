#pragma once

#include <optional>
#include <string>

#include "weft/choices.hpp"
#include "weft/indices.hpp"

namespace weft::inline WEFT_ABI {

/// The global indices from `lower` up to, but not including, `upper`. `Box{}` holds nothing.
struct WEFT_API Box {
  Indices lower{};
  Indices upper{};

  /// The box from the origin with these extents.
  static Box of_shape(const Indices& shape);

  int dimensions() const { return lower.size(); }
  Index extent(Index axis) const { return upper[axis] - lower[axis]; }
  Indices extents() const;
  /// The number of points.
  Index count() const;
  bool empty() const;
  bool contains(const Indices& point) const;
  /// This box with `widths[axis]` more points on both sides of each axis.
  Box grown(const Indices& widths) const;

  friend bool operator==(const Box&, const Box&) = default;
};

WEFT_API Box intersect(const Box& a, const Box& b);
/// "{0,0}-{2,2}".
WEFT_API std::string to_string(const Box& box);

/// The box of `rank` when `grid[axis]` ranks, numbered row-major, share each leading axis.
/// Ranks beyond the grid get nothing.
WEFT_API Box split_box(const Indices& shape, const Indices& grid, int rank,
                       SplitRule rule = SplitRule::balanced);

/// A request for one side of a plan. What it leaves out takes the plan's default.
struct Placement {
  /// This rank's part. Either every rank gives one or none does.
  std::optional<Box> box{};
  /// In elements, positive. They take the place of `order`.
  Indices strides{};
  /// The axes of a dense array, from slowest to fastest.
  Indices order{};
  /// Elements from one batch entry to the next; 0 puts them back to back. Entries may overlap
  /// on a side that is only read.
  Index batch_stride = 0;
  /// Each batch entry is an array of its own, and calls pass a list of them.
  bool separate = false;
};

/// Where a rank's elements lie. The element at `box.lower` of the first batch entry has offset 0.
struct WEFT_API Layout {
  Box box{};
  Indices strides{};
  /// The batch entries on this rank, and the global number of the first.
  Index batch = 1;
  Index batch_stride = 0;
  Index first_batch = 0;

  /// No gaps. `order` lists the axes from slowest to fastest; the default is row-major.
  static Layout dense(const Box& box, const Indices& order = {}, Index batch = 1);

  /// The elements that a buffer needs: one more than the largest offset.
  Index size() const;
  /// `entry` counts from this rank's first batch entry.
  Index offset(const Indices& point, Index entry = 0) const {
    Index result = entry * batch_stride;
    for (int axis = 0; axis < point.size(); ++axis) {
      result += (point[axis] - box.lower[axis]) * strides[axis];
    }
    return result;
  }
  /// The axes from the largest stride to the smallest.
  Indices order() const;
  /// The same strides over a smaller box, such as the interior of an array with ghost cells.
  Layout window(const Box& part) const;
  /// Whether both put the same points at the same offsets.
  bool matches(const Layout& other) const;

  /// Lets one plan ask for the layout of another.
  operator Placement() const {
    return {.box = box, .strides = strides, .batch_stride = batch > 1 ? batch_stride : 0};
  }
};

WEFT_API std::string to_string(const Layout& layout);

}  // namespace weft::inline WEFT_ABI
