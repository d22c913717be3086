#pragma once

#include <array>

#include "schedule/memory/allocations.hpp"
#include "schedule/memory/transfer.hpp"
#include "schedule/stages/draft.hpp"

namespace weft::detail {

// A pipeline of depth n cuts the stage before a transfer and the stage after it into n chunks. What
// the reader's first half needs travels in exchanges 0 to n - 1, each started after a chunk of the
// writer. The rest travels in one exchange per chunk of the reader, while it works on that first
// half. So both stages overlap with sending.

/// Chunks `first` up to `last` of `box`. Without an axis the first chunk is all of it.
Box chunks_of(const Box& box, int axis, int chunks, int first, int last);

/// The transpose between the last stage of one phase and the first of the next.
Transfer transfer_between(const PhaseDraft& from, const PhaseDraft& to, Element element,
                          const Platform& platform);

/// The messages of a pipeline leave in the writer's first half, in its second half, or after it.
inline constexpr int wave_count = 3;
int wave_of(const Transfer& transfer, int exchange);

/// A transfer's allocations: what is read in place, and for each wave what is sent and what is
/// received.
enum Purpose { kept, sent, received = sent + wave_count, purpose_count = received + wave_count };

/// The allocations, still empty, with the times when they are in use. With `shared`, peers address
/// the kept one.
std::array<Allocation, purpose_count> allocations_of(const Transfer& transfer, bool shared);

}  // namespace weft::detail
