#include "plan/run/host_share.hpp"

#include <omp.h>
#include <sched.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <cstring>

#include "base/environment.hpp"
#include "device/control_group.hpp"
#include "device/gpus.hpp"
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

/// What the ranks that draw on one memory ask of it.
struct Claim {
  double bytes = 0;
  std::size_t capacity = 0;
  const char* owner = "";
};

/// Collective. Those on this rank's machine and control group, or on its GPU. There are none if all
/// are small, since reading the limits would take longer than making a small plan.
std::vector<Claim> claims(Channel& channel, const DeviceChoice& device, std::size_t bytes) {
  constexpr Index least_checked = Index{16} << 20;
  constexpr std::size_t more_than_any_machine = std::size_t{1} << 50;
  const auto own = static_cast<Index>(std::min(bytes, more_than_any_machine));
  Index most = own * std::min<Index>(std::ssize(channel.machine_ranks()), 4096);
  channel.maximum({&most, 1});
  if (most < least_checked) return {};

  const bool gpu = device.device == Device::gpu;
  const std::optional<MemoryCap> cap = gpu ? std::nullopt : memory_cap();
  const std::string group =
      gpu ? " " + started_gpus()->uuid(device.number) : concat(" ", cap ? cap->group : 0);
  double on_machine = 0;
  double in_group = 0;
  for (const auto& request : channel.gather_all(concat(own, group), channel.machine_ranks())) {
    on_machine += std::stod(request);
    if (request.ends_with(group)) in_group += std::stod(request);
  }
  if (gpu) return {{in_group, memory_of(device).total, "their GPU"}};
  struct sysinfo machine {};
  sysinfo(&machine);
  std::vector<Claim> found{{on_machine, machine.totalram * machine.mem_unit, "it"}};
  if (cap) found.push_back({in_group, cap->bytes, "their control group"});
  return found;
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
  const std::vector<Claim> found = claims(channel, {}, bytes);
  if (found.empty()) return;
  channel.collectively([&] {
    struct sysinfo machine {};
    sysinfo(&machine);
    for (const auto& [needed, limit, owner] : found) {
      if (needed <= static_cast<double>(limit + machine.totalswap * machine.mem_unit)) continue;
      fail(ErrorCode::out_of_memory, "the ranks of this machine need ", static_cast<Index>(needed),
           " bytes (this one ", bytes, "), but ", owner, " has ", limit, " bytes of memory");
    }
  });
}

bool memory_holds(Channel& channel, const DeviceChoice& device, std::size_t bytes) {
  const std::vector<Claim> found = claims(channel, device, bytes);
  if (found.empty()) return true;
  const auto exceeds = [](const Claim& claim) {
    return claim.bytes > static_cast<double>(claim.capacity);
  };
  Index exceeded = std::ranges::any_of(found, exceeds) ? 1 : 0;
  channel.maximum({&exceeded, 1});
  return exceeded == 0;
}

bool fits_comfortably(Channel& channel, const DeviceChoice& device, std::size_t bytes) {
  return memory_holds(channel, device, bytes + bytes / 9);
}

}  // namespace weft::detail
