#pragma once

#include "program/kind_reduction.hpp"
#include "program/twiddle.hpp"

// A `KindReduction` is one FFT of its period between two twiddle steps. If that period has no
// useful divisor, Bluestein's jk = (j² + k² - (k - j)²) / 2 makes it a convolution with a chirp, on
// any length that is long enough.
//
// The convolution needs the chirp only for the k - j that occur, so it may fade out beyond them. A
// spectrum that is a chirp under a window with Gaussian ramps gives just that, to the last digit,
// and needs neither a transform nor a table.

namespace weft::detail {

/// What multiplies the two ends of the line.
struct EndTwiddles {
  Twiddle in;
  Twiddle out;
};

EndTwiddles end_twiddles(const KindReduction& sum, bool chirps);

/// The least length of the convolution.
Index chirp_length(const KindReduction& sum);

/// What multiplies the spectrum in a convolution of `length` points, divided by √period.
Twiddle chirp_twiddle(const KindReduction& sum, Index length);

/// exp(sign × 2πi j·floor(n/2)/n) for the point j that has index `origin + j`.
Twiddle centring_twiddle(Index n, Index origin, int sign);

}  // namespace weft::detail
