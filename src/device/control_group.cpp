#include "device/control_group.hpp"

#include <sys/stat.h>

#include <fstream>
#include <string>
#include <vector>

namespace weft::detail {
namespace {

/// The folders of this process's groups and of all above them. A container may lack some.
std::vector<std::string> group_folders(const std::string& controller) {
  std::vector<std::string> folders;
  std::ifstream groups("/proc/self/cgroup");
  // A lack of memory must not pass for the end of the file.
  groups.exceptions(std::ios::badbit);
  // A line is "number:controller,controller:path", without controllers in version 2.
  for (std::string line; std::getline(groups, line);) {
    const std::size_t first = line.find(':') + 1;
    const std::size_t second = line.find(':', first);
    const std::string listed = "," + line.substr(first, second - first) + ",";
    const bool unified = first == second;
    if (!unified && listed.find("," + controller + ",") == std::string::npos) continue;
    const std::string root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/" + controller;
    const std::string path = line.substr(second + 1) + "/";
    for (std::size_t end = 0; end < path.size(); ++end) {
      if (path[end] == '/') folders.push_back(root + path.substr(0, end + 1));
    }
  }
  return folders;
}

}  // namespace

std::optional<MemoryCap> memory_cap() {
  std::optional<MemoryCap> tightest;
  for (const std::string& folder : group_folders("memory")) {
    std::size_t bytes = 0;
    struct stat status {};
    const bool capped = std::ifstream(folder + "memory.max") >> bytes ||
                        std::ifstream(folder + "memory.limit_in_bytes") >> bytes;
    if (capped && (!tightest || bytes < tightest->bytes) && stat(folder.c_str(), &status) == 0) {
      tightest = {bytes, status.st_ino};
    }
  }
  return tightest;
}

std::optional<double> core_quota() {
  std::optional<double> tightest;
  for (const std::string& folder : group_folders("cpu")) {
    long time = 0;
    long period = 0;
    const bool known = std::ifstream(folder + "cpu.max") >> time >> period ||
                       (std::ifstream(folder + "cpu.cfs_quota_us") >> time &&
                        std::ifstream(folder + "cpu.cfs_period_us") >> period);
    if (!known || time <= 0 || period <= 0) continue;
    const double cores = static_cast<double>(time) / static_cast<double>(period);
    if (!tightest || cores < *tightest) tightest = cores;
  }
  return tightest;
}

}  // namespace weft::detail
