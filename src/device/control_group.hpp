#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

// Containers and batch systems cap a process's control group, or one above it. These read the
// tightest cap, in either version of Linux's control groups.

namespace weft::detail {

struct MemoryCap {
  std::size_t bytes = 0;
  /// The same in all processes of the group that has the cap.
  std::uint64_t group = 0;
};

std::optional<MemoryCap> memory_cap();
/// The cores whose time the group may use, however many it sees.
std::optional<double> core_quota();

}  // namespace weft::detail
