#pragma once

#include <vector>

#include "gpu/blueprint.hpp"
#include "gpu/tile_shape.hpp"

namespace weft::detail {

/// Defines the constants of the butterflies. It is called once, with the radices of all tiles.
void define_radix_roots(Draft& draft, const std::vector<Index>& radices);

/// Defines the struct `Shape` of kernels/tile_kernel.cuh, and all that it names, in a namespace.
/// The draft has its launch already.
void define_tile(Draft& draft, const char* scope, const Section& section, const TileShape& shape);

}  // namespace weft::detail
