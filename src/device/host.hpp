#pragma once

#include <optional>
#include <string>

#include "weft/device.hpp"

namespace weft::detail {

std::string host_name();
std::string processor_name();
/// The cores that this process may run on.
int allowed_cores();
MemoryInfo host_memory();
/// This process's rank within its node, if the launcher tells.
std::optional<int> launcher_node_rank();

}  // namespace weft::detail
