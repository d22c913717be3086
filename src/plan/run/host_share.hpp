#pragma once

#include "comm/channel.hpp"
#include "device/selection.hpp"

// What a rank may take of the cores and the memory that it shares with others.

namespace weft::detail {

/// Collective. `asked` if it is positive, or `OMP_NUM_THREADS` if that is set, or else this rank's
/// share of the cores that it may run on.
int choose_threads(Channel& channel, int asked);

/// Collective. Fails with `ErrorCode::out_of_memory` if the `bytes` of a machine's ranks exceed its
/// memory or their control group's. Linux would grant them, and kill the job that touches them.
void require_host_memory(Channel& channel, std::size_t bytes);

/// Collective. Whether every machine, control group or GPU has memory for the `bytes` of its ranks,
/// without swap. The second leaves a tenth to all else.
bool memory_holds(Channel& channel, const DeviceChoice& device, std::size_t bytes);
bool fits_comfortably(Channel& channel, const DeviceChoice& device, std::size_t bytes);

}  // namespace weft::detail
