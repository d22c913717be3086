#pragma once

#include <vector>

#include "gpu/codegen/kernel_spec.hpp"
#include "gpu/shapes/tile_shape.hpp"

namespace weft::detail {

/// Defines the constants of the butterflies. It is called once, with the radices of all tiles.
void define_radix_roots(KernelBuilder& builder, const std::vector<Index>& radices);

/// Defines the struct `Shape` of kernels/tile_kernel.cuh, and all that it names, in a namespace.
/// The builder has its launch already.
void define_tile(KernelBuilder& builder, const char* scope, const Section& section,
                 const TileShape& shape);

}  // namespace weft::detail
