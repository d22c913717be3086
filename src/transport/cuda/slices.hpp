#pragma once

#include "transport/transport.hpp"

namespace weft::detail {

/// Collective. Into how many slices each exchange is cut for staging, the same on all ranks.
std::vector<Index> slice_counts(Channel& channel, std::span<const Exchange> exchanges);

/// Part `slice` of each message. Sender and receiver cut a message at the same places.
Exchange slice_of(const Exchange& exchange, Index slices, Index slice);

/// Pinned memory with the offsets of `arena`, as far as the messages reach. The programs that use
/// one arena never run at once, so they share it.
std::shared_ptr<Arena> pinned_mirror(const std::shared_ptr<Arena>& arena,
                                     std::span<const Exchange> exchanges);

}  // namespace weft::detail
