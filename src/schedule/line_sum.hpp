#pragma once

#include <array>
#include <vector>

#include "schedule/fold.hpp"
#include "schedule/problem.hpp"

namespace weft::detail {

/// One side of a `LineSum`: the array's elements as a line of evenly spaced frequencies or points.
struct LineEnd {
  /// Of the line, which is real for all cosine and sine kinds.
  ElementType type = ElementType::complex128;
  Index count = 0;
  std::vector<Stretch> stretches;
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
};

/// Every kind, with any padding, as one sum over the positions j of `in` for each k of `out`:
///
///     y[k] = scale × Σ x[j] exp(sign × 2πi (j + in.quarters / 4) (k + out.quarters / 4) / period)
///
/// A real side takes the real part, of i times the sum if it is a `sine`.
struct LineSum {
  LineEnd in;
  LineEnd out;
  Index period = 1;
  int sign = -1;
  bool sine = false;
  double scale = 1;
};

/// Of a 1-D problem.
LineSum line_sum(const Problem& problem, Direction direction);

}  // namespace weft::detail
