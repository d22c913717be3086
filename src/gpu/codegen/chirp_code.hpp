#pragma once

#include "gpu/codegen/kernel_spec.hpp"
#include "gpu/shapes/radices.hpp"

// The tables of Bluestein's algorithm for an FFT of `length` points with this `sign`. Each function
// gives the word of its table.

namespace weft::detail {

/// exp(`sign` πi m² / `length`).
int add_chirp_table(KernelBuilder& builder, Index length, int sign);

/// What multiplies the spectrum in a convolution of `total` points.
int add_filter_table(KernelBuilder& builder, UsedPoints used, int sign, Index total);

}  // namespace weft::detail
