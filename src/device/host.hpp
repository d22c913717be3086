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
/// Within the cap of the process's control group.
MemoryInfo host_memory();
/// This process's rank within its node, if the launcher tells.
std::optional<int> launcher_node_rank();

/// The ranks that a launcher has started on this machine, and the cores that they have together.
struct LaunchedNode {
  int ranks = 1;
  int cores = 1;
};
std::optional<LaunchedNode> launched_node();

inline constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

/// Fresh anonymous memory, aligned so that huge pages can back it if it fills one. `protection` and
/// the further `flags` are those of `mmap`. If that fails, it is null and `errno` says why.
std::shared_ptr<std::byte> map_on_huge_page(std::size_t bytes, int protection, int flags);

}  // namespace weft::detail
