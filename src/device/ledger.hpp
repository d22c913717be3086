#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "weft/choices.hpp"

namespace weft::detail {

/// Owns `data`, and counts it in `allocations(device)` until `release` has run.
std::shared_ptr<void> counted(void* data, std::size_t bytes, Device device,
                              std::function<void(void*)> release);

}  // namespace weft::detail
