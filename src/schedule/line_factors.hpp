#pragma once

#include "schedule/factor.cuh"
#include "schedule/line_sum.hpp"

// A `LineSum` is one FFT of its period between two factors. If that period has no useful divisor,
// Bluestein's jk = (j² + k² - (k - j)²) / 2 makes it a convolution with a chirp, on any length that
// is long enough.
//
// The convolution needs the chirp only for the k - j that occur, so it may fade out beyond them. A
// spectrum that is a chirp under a window with Gaussian ramps gives just that, to the last digit,
// and needs neither a transform nor a table.

namespace weft::detail {

/// What multiplies the two ends of the line.
struct EndFactors {
  Factor in;
  Factor out;
};

EndFactors end_factors(const LineSum& sum, bool chirps);

/// The least length of the convolution.
Index chirp_length(const LineSum& sum);

/// What multiplies the spectrum in a convolution of `length` points, divided by √period.
Factor chirp_factor(const LineSum& sum, Index length);

/// exp(sign × 2πi j·floor(n/2)/n) for the point j that has index `origin + j`.
Factor centring_factor(Index n, Index origin, int sign);

}  // namespace weft::detail
