#pragma once

#include <map>
#include <string>

#include "comm/channel.hpp"
#include "comm/counter.hpp"

namespace weft::detail {

/// At most one letter for, or from, each rank. A letter is shorter than 2 GiB.
using Letters = std::map<int, std::string>;

// Collective. Each delivers letters to other ranks that do not expect them, and returns those that
// came. An `agree` must stand between two deliveries, or a fast rank's letters could come early.
// If any rank enters with `alarm` set, all leave with it set.

Letters deliver_nbx(Channel& channel, const Letters& outgoing, bool& alarm);
Letters deliver_pcx(Channel& channel, const Letters& outgoing, bool& alarm);
Letters deliver_rsx(Channel& channel, Counter& counter, const Letters& outgoing, bool& alarm);

}  // namespace weft::detail
