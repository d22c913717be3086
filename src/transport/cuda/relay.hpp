#pragma once

#include "transport/cuda/transports.hpp"

namespace weft::detail {

/// Collective. Whether the MPI of all ranks takes device pointers.
bool mpi_is_cuda_aware(Channel& channel);

/// Collective. Runs host messengers, made by `factory`, in the order of a GPU stream: on the
/// device's memory, or else `staged` through pinned memory in slices whose copies and messages
/// overlap. Staged messages must be ranges, not pieces.
Messengers relay_to_mpi(const std::shared_ptr<Channel>& channel,
                        const std::shared_ptr<Arena>& arena, std::span<const Exchange> exchanges,
                        MessengerFactory factory, bool staged);

}  // namespace weft::detail
