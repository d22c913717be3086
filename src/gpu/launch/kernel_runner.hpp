#pragma once

#include <memory>

#include "gpu/codegen/kernel_spec.hpp"
#include "program/runner.hpp"

namespace weft::detail {

/// Loads the kernel on the current GPU. It uses whatever scratch its pieces name, and asks for
/// none.
std::unique_ptr<Runner> make_kernel_runner(KernelSpec spec);

}  // namespace weft::detail
