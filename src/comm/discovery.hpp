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

Letters deliver_nbx(Channel& channel, const Letters& outgoing);
Letters deliver_pcx(Channel& channel, const Letters& outgoing);
Letters deliver_rsx(Channel& channel, Counter& counter, const Letters& outgoing);

}  // namespace weft::detail
