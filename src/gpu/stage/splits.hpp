#pragma once

#include <vector>

#include "device/cuda/driver.hpp"
#include "gpu/stage/section.hpp"
#include "gpu/stage/sequence.hpp"

// Ways to turn a section into several, which hand on their results in the scratch of a sequence.

namespace weft::detail {

/// A thread sums the members of a group one after the other. Where that leaves the GPU idle, or
/// loses accuracy, a second section adds up partial sums. Otherwise the section comes back alone.
std::vector<Section> split_sum(const Section& section, const GpuProperties& gpu,
                               Sequence& sequence);

/// The operations before a section's first transform, and the rest.
std::vector<Section> split_load(const Section& section, Sequence& sequence);

/// A section up to its last transform, and the operations after that.
std::vector<Section> split_store(const Section& section, Sequence& sequence);

/// The two transforms of a section along different axes. They meet in the destination if they can.
std::vector<Section> split_axes(const Section& section, Sequence& sequence);

/// The first transform, the middle and the second transform of a convolution.
std::vector<Section> split_convolution(const Section& section, Sequence& sequence);

/// The levels of a section with one transform, or with a convolution that `can_fuse`. If the
/// `radices` make more points than its FFT has, a transform becomes a convolution with a chirp. The
/// ends between the levels all lie at the start of the scratch, and have yet to be placed.
std::vector<Section> split_levels(const Section& section, const std::vector<Index>& radices);

}  // namespace weft::detail
