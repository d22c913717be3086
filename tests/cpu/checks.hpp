#pragma once

#include "weft/choices.hpp"
#include "weft/indices.hpp"

// What every host engine must pass.

namespace weft::test {

/// Each kind, direction and precision at lengths up to 20, with and without end-point weights.
void check_every_kind(Engine engine);

/// One to three transforms of any kind, with padding, truncation and twiddles, between any pieces.
void check_random_stages(Engine engine, int count);

/// Single lines of these lengths, of several kinds, checked at a sample of their results.
void check_long_lines(Engine engine, const Indices& lengths);

}  // namespace weft::test
