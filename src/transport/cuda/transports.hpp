#pragma once

#include "transport/host.hpp"

// The parts of the GPU transports. All are collective, and run with the plan's GPU current.

namespace weft::detail {

using Obstacle = std::optional<std::string>;
using MessengerFactory = decltype(TransportEntry::make_messengers);

Obstacle ipc_obstacle(Channel& channel);
Obstacle nccl_obstacle(Channel& channel);
Obstacle nvshmem_obstacle(Channel& channel);

/// One node has no messages, so NCCL matters only on several.
inline Obstacle ipc_with_nccl_obstacle(Channel& channel) {
  const Obstacle obstacle = ipc_obstacle(channel);
  return obstacle || channel.single_node() ? obstacle : nccl_obstacle(channel);
}

inline Obstacle mapped_nvshmem_obstacle(Channel& channel) {
  const Obstacle obstacle = nvshmem_obstacle(channel);
  return obstacle ? obstacle : ipc_obstacle(channel);
}

std::shared_ptr<Arena> make_gpu_arena(const std::shared_ptr<Channel>& channel, std::size_t bytes);
std::shared_ptr<Arena> make_ipc_arena(const std::shared_ptr<Channel>& channel, std::size_t bytes);
std::shared_ptr<Arena> make_nccl_arena(const std::shared_ptr<Channel>& channel, std::size_t bytes);
/// The first maps the node's ranks, and the second serves for puts alone.
std::shared_ptr<Arena> make_mapped_nvshmem_arena(const std::shared_ptr<Channel>& channel,
                                                 std::size_t bytes);
std::shared_ptr<Arena> make_nvshmem_arena(const std::shared_ptr<Channel>& channel,
                                          std::size_t bytes);

Messengers make_nccl_messengers(const std::shared_ptr<Channel>& channel,
                                const std::shared_ptr<Arena>& arena,
                                std::span<const Exchange> exchanges);
Messengers make_nvshmem_messengers(const std::shared_ptr<Channel>& channel,
                                   const std::shared_ptr<Arena>& arena,
                                   std::span<const Exchange> exchanges);
Messengers make_gpu_alltoall_messengers(const std::shared_ptr<Channel>& channel,
                                        const std::shared_ptr<Arena>& arena,
                                        std::span<const Exchange> exchanges);
Messengers make_gpu_p2p_messengers(const std::shared_ptr<Channel>& channel,
                                   const std::shared_ptr<Arena>& arena,
                                   std::span<const Exchange> exchanges);
Messengers make_gpu_datatype_messengers(const std::shared_ptr<Channel>& channel,
                                        const std::shared_ptr<Arena>& arena,
                                        std::span<const Exchange> exchanges);

}  // namespace weft::detail
