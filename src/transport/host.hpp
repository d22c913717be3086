#pragma once

#include "transport/transport.hpp"

// The parts of the host transports. The messengers hand the arena's addresses to MPI and ignore the
// stream, so they also serve for pinned buffers and, where MPI is CUDA-aware, for device memory.

namespace weft::detail {

using Messengers = std::vector<std::unique_ptr<Messenger>>;

std::shared_ptr<Arena> make_private_arena(const std::shared_ptr<Channel>& channel,
                                          std::size_t bytes);
std::shared_ptr<Arena> make_shared_arena(const std::shared_ptr<Channel>& channel,
                                         std::size_t bytes);

Messengers make_alltoall_messengers(const std::shared_ptr<Channel>& channel,
                                    const std::shared_ptr<Arena>& arena,
                                    std::span<const Exchange> exchanges);
Messengers make_p2p_messengers(const std::shared_ptr<Channel>& channel,
                               const std::shared_ptr<Arena>& arena,
                               std::span<const Exchange> exchanges);
Messengers make_pipelined_messengers(const std::shared_ptr<Channel>& channel,
                                     const std::shared_ptr<Arena>& arena,
                                     std::span<const Exchange> exchanges);
/// Those of `pipelined` if any exchange is, and otherwise those of `p2p`.
Messengers make_network_messengers(const std::shared_ptr<Channel>& channel,
                                   const std::shared_ptr<Arena>& arena,
                                   std::span<const Exchange> exchanges);
Messengers make_datatype_messengers(const std::shared_ptr<Channel>& channel,
                                    const std::shared_ptr<Arena>& arena,
                                    std::span<const Exchange> exchanges);

}  // namespace weft::detail
