#pragma once

#include "program/stage.hpp"

namespace weft::detail {

/// How the stages on both sides of a workspace piece go through it. It is the same on all ranks.
struct Traversal {
  /// The axis transformed just before it is written, and just after it is read; -1 for a copy.
  int writer_axis = -1;
  int reader_axis = -1;
  /// Internal axes from slowest to fastest, for a caller that knows best.
  Indices order;
};

/// The layout of a piece with these extents. Padding adds under 5%, which keeps the workspace
/// within 1.1 times one stage, or 2.1 times if it holds two.
Indices piece_strides(const Indices& extents, Element element, const Traversal& traversal,
                      Device device);

}  // namespace weft::detail
