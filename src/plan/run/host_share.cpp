#include "plan/run/host_share.hpp"

#include <omp.h>
#include <sched.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <cstring>

#include "base/environment.hpp"
#include "device/control_group.hpp"
#include "device/host.hpp"

namespace weft::detail {
namespace {

/// Collective. The ranks of the channel, this one included, that may run on one of its cores.
int core_sharers(Channel& channel) {
  if (channel.size() == 1) return 1;
  cpu_set_t mine;
  CPU_ZERO(&mine);
  sched_getaffinity(0, sizeof mine, &mine);
  const std::string bytes(reinterpret_cast<const char*>(&mine), sizeof mine);
  int sharers = 0;
  for (const std::string& peer : channel.gather_all(bytes, channel.machine_ranks())) {
    cpu_set_t common;
    std::memcpy(&common, peer.data(), sizeof common);
    CPU_AND(&common, &common, &mine);
    if (CPU_COUNT(&common) > 0) ++sharers;
  }
  return std::max(sharers, 1);
}

}  // namespace

int choose_threads(Channel& channel, int asked) {
  if (asked <= 0 && environment_text("OMP_NUM_THREADS")) asked = omp_get_max_threads();
  // Ranks may differ in what they ask for.
  Index any_counts = asked > 0 ? 0 : 1;
  channel.maximum({&any_counts, 1});
  const int sharers = any_counts != 0 ? core_sharers(channel) : 1;
  if (asked > 0) return asked;
  static const std::optional<double> quota = core_quota();
  static const std::optional<LaunchedNode> launched = launched_node();
  // OpenMP's count is that of the process, even after it has bound this thread to one core.
  int share = omp_get_num_procs() / sharers;
  auto ranks = static_cast<int>(channel.machine_ranks().size());
  if (launched && launched->ranks > ranks) {
    ranks = launched->ranks;
    share = std::min(share, std::max(launched->cores, omp_get_num_procs()) / ranks);
  }
  if (quota) share = static_cast<int>(std::min<double>(share, *quota / ranks));
  return std::clamp(share, 1, omp_get_max_threads());
}

void require_host_memory(Channel& channel, std::size_t bytes) {
  // Reading the limits would take longer than making a small plan.
  constexpr Index least_checked = Index{16} << 20;
  constexpr std::size_t more_than_any_machine = std::size_t{1} << 50;
  const auto own = static_cast<Index>(std::min(bytes, more_than_any_machine));
  Index most = own * std::min<Index>(std::ssize(channel.machine_ranks()), 4096);
  channel.maximum({&most, 1});
  if (most < least_checked) return;

  const std::optional<MemoryCap> cap = memory_cap();
  const std::string group = concat(" ", cap ? cap->group : 0);
  const auto requests = channel.gather_all(concat(own, group), channel.machine_ranks());
  channel.collectively([&] {
    double on_machine = 0;
    double in_group = 0;
    for (const std::string& request : requests) {
      on_machine += std::stod(request);
      if (request.ends_with(group)) in_group += std::stod(request);
    }
    struct sysinfo machine {};
    sysinfo(&machine);
    const auto check = [&](double needed, std::size_t limit, const char* owner) {
      if (needed <= static_cast<double>(limit + machine.totalswap * machine.mem_unit)) return;
      fail(ErrorCode::out_of_memory, "the ranks of this machine need ", static_cast<Index>(needed),
           " bytes (this one ", bytes, "), but ", owner, " has ", limit, " bytes of memory");
    };
    check(on_machine, machine.totalram * machine.mem_unit, "it");
    if (cap) check(in_group, cap->bytes, "their control group");
  });
}

}  // namespace weft::detail
