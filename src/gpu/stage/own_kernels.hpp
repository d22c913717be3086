#pragma once

#include <functional>

#include "device/cuda/driver.hpp"
#include "gpu/codegen/kernel_spec.hpp"
#include "gpu/stage/sequence.hpp"

namespace weft::detail {

struct OwnKernels {
  std::function<void(const Section&)> add_section;
  std::function<void(KernelSpec)> add_kernel;
  /// Null if a library does the transforms.
  const GpuProperties* gpu = nullptr;
  int variant = 0;
};

/// Takes a stage apart at each tridiagonal solve or sum into shells. A sum joins the last transform
/// where it can; otherwise these have kernels of their own, on an array in the scratch. Hands on
/// those kernels and the sections around them, in order.
void split_at_own_kernels(const Stage& stage, Sequence& sequence, const OwnKernels& kernels);

}  // namespace weft::detail
