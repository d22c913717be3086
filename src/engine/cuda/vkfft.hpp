#pragma once

#include <optional>
#include <string>

#include "gpu/stage/section.hpp"
#include "gpu/stage/sequence.hpp"

namespace weft::detail {

/// Whether this build lacks VkFFT.
std::optional<std::string> vkfft_obstacle();

/// Does a section's one transform with VkFFT's complex FFT, between a gather and a scatter.
void add_vkfft_section(Sequence& sequence, const Section& section);

}  // namespace weft::detail
