#pragma once

#include "schedule/legs.hpp"
#include "schedule/link.hpp"

// A pipeline of depth n cuts the stage before a link and the stage after it into n chunks. What the
// reader's first half needs travels in exchanges 0 to n - 1, each started after a chunk of the
// writer. The rest travels in one exchange per chunk of the reader, while it works on that first
// half. So both stages overlap with sending.

namespace weft::detail {

/// Chunks `first` up to `last` of `box`. Without an axis the first chunk is all of it.
Box chunks_of(const Box& box, int axis, int chunks, int first, int last);

/// The parcels between the last leg of one visit and the first of the next.
Link link_between(const Visit& from, const Leg& last, const Visit& to, const Leg& first,
                  const Route& route);

}  // namespace weft::detail
