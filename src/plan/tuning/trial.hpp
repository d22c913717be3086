#pragma once

#include "plan/run/choices.hpp"
#include "plan/schedulers/scheduler.hpp"

namespace weft::detail {

/// Collective. Runs the scheduler's first program on arrays of its own, and returns the median time
/// of the slowest rank in nanoseconds. A candidate that would not fit the caller's `arena`, which
/// is not touched, is `ErrorCode::unavailable`.
Index time_candidate(const Resources& resources, const Settings& settings,
                     const Scheduler& scheduler, const Choices& choices, const Arena* arena);

}  // namespace weft::detail
