#pragma once

#include "comm/channel.hpp"

namespace weft::detail {

/// Collective. `OMP_NUM_THREADS` if it is set, and otherwise this rank's share of the cores that it
/// may run on.
int default_threads(Channel& channel);

}  // namespace weft::detail
