#pragma once

#include "cpu/stage/pass.hpp"

namespace weft::detail::cpu {

/// A box cut into equal parts, some of them shorter at its upper end.
struct Cuts {
  /// Along an axis that is not cut, it spans every index.
  Box box;
  /// Of a part.
  Indices extents;
  /// The axes that are cut. Consecutive parts are neighbours along the first.
  Indices axes;

  Index count() const;
  Box part(Index number) const;
};

/// Cuts `box` into parts of about `points` points that span the `whole` axes. Parts grow along the
/// axes in `order`, after getting `tile_lines` along its first and along `second`.
Cuts cut_box(const Box& box, AxisSet whole, const Indices& order, Index second, Index points,
             Index tile_lines);

/// Dense strides in this order, with padding that keeps rows off each other's cache sets.
/// `joined` rows are padded only if they must be, so that lines run on from one to the next.
/// Returns the bytes that they span.
Index scratch_strides(const Indices& extents, const Indices& order, Index element_bytes,
                      bool joined, Indices& strides);

}  // namespace weft::detail::cpu
