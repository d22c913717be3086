#pragma once

#include <vector>

#include "device/cuda/driver.hpp"
#include "gpu/stage/section.hpp"

namespace weft::detail {

/// The most points of a tile that runs across its lines and still reads half a cache line at once.
Index longest_level(const GpuProperties& gpu);

/// The radices of two or more levels for the complex FFT of a section's first transform. If its
/// size has no such factors, they are those of one of its `chirp_lengths`.
std::vector<Index> choose_levels(const Section& section, const GpuProperties& gpu);

}  // namespace weft::detail
