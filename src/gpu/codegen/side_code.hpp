#pragma once

#include "gpu/codegen/kernel_spec.hpp"

namespace weft::detail {

// These define the structs `SourceSide` and `DestinationSide`, which kernels/access.cuh explains,
// with the section's operations before and after. If `pair_axis` is not negative, the kernel
// accesses real points along it two at a time. An end without pieces stays on the chip, and its
// struct is only declared.
void define_source(KernelBuilder& builder, const Section& section, int pair_axis = -1);
void define_destination(KernelBuilder& builder, const Section& section, int pair_axis = -1);

/// Gives the word that points to an end in the scratch.
int bind_scratch(KernelBuilder& builder, const End& end);

}  // namespace weft::detail
