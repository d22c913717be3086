#pragma once

#include <memory>

#include "gpu/blueprint.hpp"
#include "schedule/runner.hpp"

namespace weft::detail {

/// Loads the kernel on the current GPU. It uses whatever scratch its pieces name, and asks for
/// none.
std::unique_ptr<Runner> make_kernel_runner(Blueprint blueprint);

}  // namespace weft::detail
