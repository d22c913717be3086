#include "device/host.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <fstream>

#include "base/environment.hpp"
#include "device/control_group.hpp"

namespace weft::detail {
namespace {

/// The value in the first line "key : value" of a file in /proc.
std::optional<std::string> proc_field(const char* path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(key)) continue;
    const std::size_t start = line.find_first_not_of(" \t:", key.size());
    if (start != std::string::npos) return line.substr(start);
  }
  return std::nullopt;
}

template <class Integer>
std::optional<Integer> leading_integer(const std::optional<std::string>& text) {
  Integer value = 0;
  if (!text) return std::nullopt;
  const auto result = std::from_chars(text->data(), text->data() + text->size(), value);
  return result.ec == std::errc{} ? std::optional(value) : std::nullopt;
}

int cores_of(pid_t process) {
  cpu_set_t cores;
  if (sched_getaffinity(process, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
}

pid_t parent_of(pid_t process) {
  const std::string status = concat("/proc/", process, "/status");
  return leading_integer<pid_t>(proc_field(status.c_str(), "PPid")).value_or(0);
}

bool has_variable(pid_t process, const char* name) {
  std::ifstream variables(concat("/proc/", process, "/environ"));
  for (std::string entry; std::getline(variables, entry, '\0');) {
    if (entry.starts_with(concat(name, "="))) return true;
  }
  return false;
}

utsname system_names() {
  utsname names{};
  uname(&names);
  return names;
}

}  // namespace

std::string host_name() { return system_names().nodename; }

std::string processor_name() {
  return proc_field("/proc/cpuinfo", "model name").value_or(system_names().machine);
}

int allowed_cores() { return cores_of(0); }

MemoryInfo host_memory() {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  // Unlike the count of free pages, this includes the caches that the kernel would give up.
  const auto kibibytes = leading_integer<std::size_t>(proc_field("/proc/meminfo", "MemAvailable"));
  MemoryInfo memory{
      kibibytes ? *kibibytes * 1024 : page * static_cast<std::size_t>(sysconf(_SC_AVPHYS_PAGES)),
      page * static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES))};
  if (const auto cap = memory_cap()) memory.total = std::min(memory.total, cap->bytes);
  memory.free = std::min(memory.free, memory.total);
  return memory;
}

std::optional<int> launcher_node_rank() {
  // Slurm comes last: under mpirun in a batch job, it gives all ranks of a node the same number.
  for (const char* name :
       {"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
        "PALS_LOCAL_RANKID", "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"}) {
    const auto rank = leading_integer<int>(environment_text(name));
    if (rank && *rank >= 0) return rank;
  }
  return std::nullopt;
}

std::optional<LaunchedNode> launched_node() {
  // Slurm lists counts, as in "4(x2),3", of which the first is the largest.
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_SIZE", "MV2_COMM_WORLD_LOCAL_SIZE",
                           "MPI_LOCALNRANKS", "PALS_LOCAL_SIZE", "SLURM_STEP_TASKS_PER_NODE"}) {
    const auto ranks = leading_integer<int>(environment_text(name));
    if (!ranks || *ranks < 1) continue;
    // A script between the launcher and this process has the variable too, and the rank's cores.
    pid_t launcher = getppid();
    while (launcher > 1 && has_variable(launcher, name)) launcher = parent_of(launcher);
    return LaunchedNode{*ranks, std::max(cores_of(launcher), allowed_cores())};
  }
  return std::nullopt;
}

std::shared_ptr<std::byte> map_on_huge_page(std::size_t bytes, int protection, int flags) {
  const std::size_t reserved = bytes < huge_page_bytes ? bytes : bytes + huge_page_bytes;
  if (reserved < bytes) {
    errno = ENOMEM;
    return nullptr;
  }
  void* range = mmap(nullptr, reserved, protection, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  if (range == MAP_FAILED) return nullptr;
  const std::shared_ptr<void> owner(range, [reserved](void* start) { munmap(start, reserved); });
  std::size_t room = reserved;
  if (reserved > bytes) std::align(huge_page_bytes, bytes, range, room);
  return {owner, static_cast<std::byte*>(range)};
}

}  // namespace weft::detail
