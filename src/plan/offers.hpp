#pragma once

#include <vector>

#include "comm/channel.hpp"
#include "schedule/program.hpp"

namespace weft::detail {

/// Collective. Tells each peer where its pieces lie, and completes the offsets into theirs.
void settle_offers(Channel& channel, std::vector<Program>& programs);

}  // namespace weft::detail
