#pragma once

#include "cpu/rig.hpp"

// What every host engine must pass.

namespace weft::test {

/// Runs these transforms between randomly cut pieces. They set the extents of their own axes.
void check_stage(Rig& rig, Box box, ElementType type, const std::vector<Transform>& transforms,
                 int cuts);

/// Of a kind that takes `type`, perhaps padded, truncated and scaled.
Transform random_transform(Rig& rig, int axis, ElementType type, Index longest);

/// Each kind, direction and precision at lengths up to 20, with and without end-point weights.
void check_every_kind(Engine engine);

/// One to three transforms of any kind, with padding, truncation and twiddles, between any pieces.
void check_random_stages(Engine engine, int count);

/// Single lines of these lengths, of several kinds, checked at a sample of their results.
void check_long_lines(Engine engine, const Indices& lengths);

}  // namespace weft::test
