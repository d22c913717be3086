#pragma once

#include <functional>

#include "gpu/codegen/kernel_spec.hpp"
#include "gpu/stage/sequence.hpp"

namespace weft::detail {

/// Takes a stage apart at each tridiagonal solve or sum into shells. These have kernels of their
/// own, on an array in the scratch. Hands on those kernels and the sections around them, in order.
void split_at_own_kernels(const Stage& stage, Sequence& sequence,
                          const std::function<void(const Section&)>& add_section,
                          const std::function<void(KernelSpec)>& add_kernel);

}  // namespace weft::detail
