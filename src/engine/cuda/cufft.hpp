#pragma once

#include "gpu/stage/section.hpp"
#include "gpu/stage/sequence.hpp"

namespace weft::detail {

/// Does a section's transforms with cuFFT: straight between its ends where that is possible.
void add_cufft_section(Sequence& sequence, const Section& section);

}  // namespace weft::detail
