#pragma once

#include "plan/recipe.hpp"
#include "plan/routing.hpp"

namespace weft::detail {

/// Collective. Runs the recipe's first program on arrays of its own, and returns the median time of
/// the slowest rank in nanoseconds. A candidate that would not fit the caller's `arena`, which is
/// not touched, is `ErrorCode::unavailable`.
Index time_candidate(const Site& site, const Settings& settings, const Recipe& recipe,
                     const Choices& choices, const Arena* arena);

}  // namespace weft::detail
