#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "weft/choices.hpp"

namespace weft::detail {

/// Owns `data`, and counts it in `allocations(device)` until `release` has run.
std::shared_ptr<void> counted(void* data, std::size_t bytes, Device device,
                              std::function<void(void*)> release);

/// Keeps `resources` until `unused()` says that no other process needs them.
void retire(std::shared_ptr<void> resources, std::function<bool()> unused);
/// Frees what was retired and is now unused. Whatever allocates or measures GPU memory calls it.
void collect_retired();

}  // namespace weft::detail
