#pragma once

#include "weft/choices.hpp"

// What every host engine must pass.

namespace weft::test {

/// Each kind, direction and precision at lengths up to 20, with and without end-point weights.
void check_every_kind(Engine engine);

/// One to three transforms of any kind, with padding, truncation and twiddles, between any pieces.
void check_random_stages(Engine engine, int count);

}  // namespace weft::test
