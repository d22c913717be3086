#include <algorithm>
#include <numeric>

#include "transport/cuda/agreement.hpp"
#include "transport/cuda/arena.hpp"
#include "weft/device.hpp"
#include "weft/memory.hpp"

namespace weft::detail {
namespace {

/// A peer's GPU may be hidden from this process. Opening its handle then tells.
void check_peer_access(const GpuProperties& own, const std::vector<std::string>& uuids) {
  if (!own.ipc_events) fail(ErrorCode::unavailable, own.name, " cannot share events");
  for (int other = 0; other < device_count(); ++other) {
    const bool used = std::ranges::count(uuids, gpu_properties(other).uuid) > 0;
    if (other == own.number || !used) continue;
    int can = 0;
    WEFT_CUDA(cuDeviceCanAccessPeer, &can, own.number, other);
    if (can == 0) {
      fail(ErrorCode::unavailable, "GPU ", own.number, " has no peer access to GPU ", other);
    }
  }
}

/// Collective. With the IOMMU on, PCIe may drop traffic between GPUs although the driver grants
/// peer access and reports success. So each rank reads a pattern from every peer's memory.
void check_peer_reads(Channel& channel, void* memory, std::span<std::byte* const> bases) {
  constexpr std::size_t count = 1024;
  constexpr std::size_t bytes = count * sizeof(Index);
  const auto pattern_of = [](int rank) {
    std::vector<Index> pattern(count);
    std::iota(pattern.begin(), pattern.end(), (Index{rank} + 1) << 32);
    return pattern;
  };
  const auto ranks = channel.node_ranks();
  channel.collectively([&] {
    if (memory != nullptr && ranks.size() > 1) {
      copy_bytes(memory, pattern_of(channel.rank()).data(), bytes);
    }
  });
  channel.collectively([&] {
    if (ranks.size() == 1) return;
    // A copy straight to the host would not pass from one GPU to the other.
    const auto landing = allocate(bytes, Device::gpu);
    std::vector<Index> found(count);
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      if (bases[i] == nullptr) continue;
      zero_bytes(landing.get(), bytes);
      copy_bytes(landing.get(), bases[i], bytes);
      copy_bytes(found.data(), landing.get(), bytes);
      if (found == pattern_of(ranks[i])) continue;
      fail(ErrorCode::unavailable, "CUDA IPC reads wrong values from the GPU of rank ", ranks[i],
           "; the IOMMU may be on");
    }
  });
}

}  // namespace

Obstacle ipc_obstacle(Channel& channel) {
  const GpuProperties& own = gpu_properties();
  const auto uuids = channel.gather_all(own.uuid, channel.node_ranks());
  return common_obstacle(channel, [&] {
    if (uuids.size() > 1) check_peer_access(own, uuids);
  });
}

std::shared_ptr<Arena> make_ipc_arena(const std::shared_ptr<Channel>& channel, std::size_t bytes) {
  // Smaller allocations share a block with others, which a handle would export with them.
  constexpr std::size_t whole_block = std::size_t{2} << 20;
  const bool exported = bytes > 0 && channel->node_ranks().size() > 1;
  std::shared_ptr<void> memory;
  channel->collectively(
      [&] { memory = allocate(exported ? std::max(bytes, whole_block) : bytes, Device::gpu); });

  GpuArena::Peers peers{Transport::ipc, channel, {}, NodeLink::connect(channel)};
  peers.bases = peers.link->map(memory);
  check_peer_reads(*channel, memory.get(), peers.bases);
  return GpuArena::make(*channel, std::move(memory), bytes, std::move(peers));
}

}  // namespace weft::detail
