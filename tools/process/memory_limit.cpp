#include "process/memory_limit.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>

#include "refusal.hpp"

namespace weft::command {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

double free_memory_and_swap() {
  std::ifstream file("/proc/meminfo");
  double kibibytes = 0;
  for (std::string key; file >> key;) {
    double value = 0;
    if ((key == "MemAvailable:" || key == "SwapFree:") && file >> value) kibibytes += value;
  }
  return kibibytes > 0 ? kibibytes * 1024 : unlimited;
}

/// Containers and batch systems cap a control group, or one above it.
double control_group_limit() {
  double limit = unlimited;
  const auto apply = [&](const std::filesystem::path& path) {
    if (double value = 0; std::ifstream(path) >> value) limit = std::min(limit, value);
  };
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    std::filesystem::path folder = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    const char* file = unified ? "memory.max" : "memory.limit_in_bytes";
    apply(folder / file);
    for (const auto& name : std::filesystem::path(line.substr(line.find('/') + 1))) {
      folder /= name;
      apply(folder / file);
    }
  }
  return limit;
}

}  // namespace

void require_memory(const World& world, const Indices& shape, double bytes) {
  const double needed = world.node_sum(bytes);
  world.together([&] {
    const double available = std::min(free_memory_and_swap(), control_group_limit());
    if (needed <= available) return;
    refuse("the shape ", to_string(shape), " does not fit in memory: it needs ",
           readable_bytes(needed), " on a node that has ", readable_bytes(available), " free");
  });
}

}  // namespace weft::command
