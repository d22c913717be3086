#pragma once

#include <complex>

#include "weft/choices.hpp"
#include "weft/indices.hpp"

namespace weft::command {

using Exact = std::complex<long double>;

/// exp(iπ p/q). The angle is reduced in integers, so the error is small at any size.
Exact half_turns(Index p, Index q);

/// Point j of the ramp (j + 1)/n.
inline long double ramp(Index j, Index n) { return static_cast<long double>(j + 1) / n; }

/// Point k of the ramp's unnormalised forward transform.
Exact ramp_spectrum(Kind kind, Index k, Index n);

/// Point k of the Fourier transform of `width` ones followed by zeros.
Exact pulse_spectrum(Index width, Index k, Index n);

}  // namespace weft::command
