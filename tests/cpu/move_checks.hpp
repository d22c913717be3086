#pragma once

#include "cpu/rig.hpp"

// What moves must pass on either device.

namespace weft::test {

/// Fills the sources with random bytes, runs the moves, and counts the elements that differ.
Index count_miscopied(Rig& rig, const Stage& stage);

/// Adds three random fields to one, and checks the sum.
void check_overlapping_sums(Rig& rig, const Box& box, ElementType type);

}  // namespace weft::test
