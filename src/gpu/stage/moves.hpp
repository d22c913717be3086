#pragma once

#include <memory>

#include "gpu/launch/kernel.hpp"
#include "program/runner.hpp"

namespace weft::detail {

/// For a stage without steps. Its shapes are data, so a few binaries serve all such stages.
std::unique_ptr<Runner> make_move_runner(const Stage& stage);

/// The kernel that moves or adds elements `unit_bytes` at a time.
KernelSource move_source(Element element, Index unit_bytes, bool add);

}  // namespace weft::detail
