#include "plan/run/threads.hpp"

#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <limits>

#include "base/environment.hpp"

namespace weft::detail {
namespace {

/// A container may see many cores and yet be given the time of a few.
int core_quota() {
  std::ifstream limits("/sys/fs/cgroup/cpu.max");
  long quota = 0;
  long period = 0;
  if (limits >> quota >> period && period > 0) return static_cast<int>(quota / period);
  return std::numeric_limits<int>::max();
}

}  // namespace

int default_threads(Channel& channel) {
  cpu_set_t mine;
  CPU_ZERO(&mine);
  sched_getaffinity(0, sizeof mine, &mine);
  const std::string bytes(reinterpret_cast<const char*>(&mine), sizeof mine);
  int sharers = 0;
  for (const std::string& peer : channel.gather_all(bytes, channel.node_ranks())) {
    cpu_set_t common;
    std::memcpy(&common, peer.data(), sizeof common);
    CPU_AND(&common, &common, &mine);
    if (CPU_COUNT(&common) > 0) ++sharers;
  }
  if (environment_text("OMP_NUM_THREADS")) return omp_get_max_threads();
  // OpenMP's count is that of the process, even after it has bound this thread to one core.
  const int share = std::min(omp_get_num_procs() / std::max(sharers, 1),
                             core_quota() / static_cast<int>(channel.node_ranks().size()));
  return std::clamp(share, 1, omp_get_max_threads());
}

}  // namespace weft::detail
