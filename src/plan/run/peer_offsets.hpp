#pragma once

#include <vector>

#include "comm/channel.hpp"
#include "program/program.hpp"

namespace weft::detail {

/// Collective. Tells each peer where its pieces lie, and completes the offsets into theirs.
void exchange_peer_offsets(Channel& channel, std::vector<Program>& programs);

}  // namespace weft::detail
