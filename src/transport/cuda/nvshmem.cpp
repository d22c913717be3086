#include "transport/cuda/agreement.hpp"
#include "transport/cuda/arena.hpp"
#include "transport/cuda/nvshmem_world.hpp"
#include "transport/cuda/side_messenger.hpp"
#include "transport/mpi_messenger.hpp"

namespace weft::detail {
namespace {

struct Put {
  int pe;
  Index to;
  Index from;
  std::size_t bytes;
};

/// Collective. Each receiver tells its senders where their messages go.
std::vector<Put> plan_puts(Channel& channel, const Exchange& exchange, std::span<const int> pes) {
  std::vector<int> senders;
  std::vector<std::string> offsets;
  for (const Message& message : exchange.receives) {
    senders.push_back(message.peer);
    offsets.push_back(to_bytes(message.offset));
  }
  const std::vector<Message> sends = rotated(exchange.sends, channel.rank());
  std::vector<int> receivers;
  receivers.reserve(sends.size());
  for (const Message& message : sends) receivers.push_back(message.peer);
  const auto answers = channel.swap(senders, offsets, receivers);

  std::vector<Put> puts;
  for (std::size_t i = 0; i < sends.size(); ++i) {
    puts.push_back({pes[static_cast<std::size_t>(sends[i].peer)], from_bytes<Index>(answers[i]),
                    sends[i].offset, static_cast<std::size_t>(sends[i].bytes)});
  }
  return puts;
}

void queue_puts(std::byte* workspace, std::span<const Put> puts, CUstream stream) {
  // After the first barrier the destinations are free, and after the second they are filled.
  nvshmem_api().barrier(stream);
  for (const Put& put : puts) {
    nvshmem_api().put(workspace + put.to, workspace + put.from, put.bytes, put.pe, stream);
  }
  nvshmem_api().barrier(stream);
}

}  // namespace

Obstacle nvshmem_obstacle(Channel& channel) {
  return obstacle_of([&] { check_nvshmem_world(channel); });
}

std::shared_ptr<Arena> make_nvshmem_arena(const std::shared_ptr<Channel>& channel,
                                          std::size_t bytes) {
  join_nvshmem(*channel);
  return GpuArena::make(*channel, allocate_symmetric(*channel, bytes), bytes);
}

std::shared_ptr<Arena> make_mapped_nvshmem_arena(const std::shared_ptr<Channel>& channel,
                                                 std::size_t bytes) {
  GpuArena::Peers peers{Transport::nvshmem, channel, {}, nullptr};
  const std::vector<int> pes = join_nvshmem(*channel);
  const auto memory = allocate_symmetric(*channel, bytes);
  channel->collectively([&] {
    for (const int rank : channel->node_ranks()) {
      void* base = nvshmem_api().peer_address(memory.get(), pes[static_cast<std::size_t>(rank)]);
      if (base == nullptr) fail(ErrorCode::unavailable, "NVSHMEM does not map rank ", rank);
      peers.bases.push_back(static_cast<std::byte*>(base));
    }
  });
  peers.link = NodeLink::connect(channel);
  return GpuArena::make(*channel, memory, bytes, std::move(peers));
}

Messengers make_nvshmem_messengers(const std::shared_ptr<Channel>& channel,
                                   const std::shared_ptr<Arena>& arena,
                                   std::span<const Exchange> exchanges) {
  std::vector<int> pes;
  Messengers messengers;
  for (const Exchange& exchange : exchanges) {
    // The barriers need all ranks, even those without a message.
    if (!any_messages(*channel, {&exchange, 1})) {
      messengers.push_back(make_idle_messenger());
      continue;
    }
    if (pes.empty()) pes = join_nvshmem(*channel);
    const std::vector<Put> puts = plan_puts(*channel, exchange, pes);
    channel->collectively([&] {
      if (nvshmem_api().peer_address(arena->data(), nvshmem_api().own_pe()) == nullptr) {
        fail(ErrorCode::unavailable, "the workspace is not in NVSHMEM's symmetric heap");
      }
      messengers.push_back(std::make_unique<SideMessenger>(
          "NVSHMEM puts", exchange, nvshmem_stream(),
          [arena, puts](CUstream stream) { queue_puts(arena->data(), puts, stream); }));
    });
  }
  return messengers;
}

}  // namespace weft::detail
