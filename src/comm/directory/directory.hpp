#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "comm/channel.hpp"
#include "geometry/neighbour.hpp"

namespace weft::detail {

/// Collective. Refuses, on all ranks, boxes that leave a gap in `whole` or overlap, naming `side`,
/// the ranks and the boxes. `mine` lies inside `whole`, or is empty.
void check_tiling(Channel& channel, const Box& whole, const Box& mine, std::string_view side);

/// Collective. Finds which ranks' `to` boxes meet this rank's `from` box, and the reverse, through
/// a directory spread over a regular grid. Boxes lie inside `whole`, or are empty.
Neighbours find_neighbours(Channel& channel, const Box& whole, const Box& from, const Box& to);

/// The same where a rank wants the points of `parts`, which need not lie in its `to` box, as with
/// ghost cells. The lists still give each target's `to` box.
Neighbours find_neighbours(Channel& channel, const Box& whole, const Box& from, const Box& to,
                           std::span<const Box> parts);

}  // namespace weft::detail
