#pragma once

#include <cstddef>
#include <memory>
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

inline constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

/// Fresh anonymous memory at an address where huge pages can back it. `protection` and the further
/// `flags` are those of `mmap`. If that fails, it is null and `errno` says why.
std::shared_ptr<std::byte> map_on_huge_page(std::size_t bytes, int protection, int flags);

}  // namespace weft::detail
