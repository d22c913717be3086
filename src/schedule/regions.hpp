#pragma once

#include <array>

#include "schedule/blocks.hpp"
#include "schedule/link.hpp"

namespace weft::detail {

/// The messages of a pipeline leave in the writer's first half, in its second half, or after it.
inline constexpr int wave_count = 3;
int wave_of(const Link& link, int exchange);

/// A link's blocks: what is read in place, and for each wave what is sent and what is received.
enum Region { kept, sent, received = sent + wave_count, region_count = received + wave_count };

/// The blocks, still empty, with the times when they are in use. With `shared`, peers address the
/// kept one.
std::array<Block, region_count> blocks_of(const Link& link, bool shared);

}  // namespace weft::detail
