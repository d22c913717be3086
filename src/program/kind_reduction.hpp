#pragma once

#include <array>
#include <vector>

#include "program/stage.hpp"

namespace weft::detail {

/// Of `count` positions from `position` on, the i-th holds the array's element `index + i * step`.
struct Segment {
  Index position = 0;
  Index count = 0;
  Index index = 0;
  Index step = 1;
};

/// One side of a `KindReduction`: the array's elements as evenly spaced points or frequencies.
struct ReducedSide {
  /// Kinds that are real on both sides treat the parts of complex data apart.
  bool complex = true;
  Index count = 0;
  /// One or two, in the order of their positions.
  std::vector<Segment> segments;
  /// Position 0 stands for this many quarters.
  Index quarters = 0;
  /// The positions that count: all but a Nyquist mode without a partner.
  Index first = 0;
  Index limit = 0;
  /// The positions below it enter with a minus sign.
  Index negated = 0;
  /// The positions that are their own mirror image, or -1, and their weight.
  std::array<Index, 2> edges{-1, -1};
  double edge_weight = 1;
  /// The positions beyond half the period are multiplied by i.
  bool half_complex = false;

  /// `quarters` as whole steps, rounded down, and the 0 to 3 quarters that remain.
  Index start() const { return quarters >> 2; }
  Index shift() const { return quarters & 3; }
};

/// Every kind, with any padding, as one sum over the positions j of `in` for each k of `out`:
///
///     y[k] = scale × Σ x[j] exp(sign × 2πi (j + in.quarters / 4) (k + out.quarters / 4) / period)
///
/// A real side takes the real part: of i times the sum for a `sine`, and of exp(iπ/4) times it for
/// `hartley`. Engines and long axes know the kinds only in this form, in which the two shifts
/// decide what FFT does the sum.
struct KindReduction {
  ReducedSide in;
  ReducedSide out;
  Index period = 1;
  int sign = -1;
  bool sine = false;
  double scale = 1;
  bool hartley = false;
};

KindReduction reduce_kind(const Transform& transform);

/// For an engine, which pads and applies `Transform::scale` as it loads and stores. Type IV is its
/// own transpose, so both of its directions get the forward form.
KindReduction reduce_unpadded(Transform transform);

}  // namespace weft::detail
