#pragma once

#include "schedule/legs.hpp"

// With input position j = j1 × columns + j2 and output position k = k2 × rows + k1, an FFT of
// rows × columns points is a 2-D one whose first stage stores with twiddle factors. Both ends keep
// their natural order, which takes three exchanges. A convolution with a chirp turns round before
// the third, and takes four.

namespace weft::detail {

/// Adds the way of `batch` lines from one side's natural order, in the course's last visit, to the
/// other's.
void plot_long_axis(const Problem& problem, const LongAxis& axis, Direction direction, Index batch,
                    const Route& route, Course& course);

}  // namespace weft::detail
