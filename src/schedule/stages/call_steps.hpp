#pragma once

#include "schedule/decomposition/decomposition.hpp"
#include "schedule/platform.hpp"
#include "schedule/stages/draft.hpp"

namespace weft::detail {

/// The steps and transposes of a transform in that direction, or of a convolution that starts in
/// it, with one stage for all the steps between two transposes.
CallDraft draft_call(const Problem& problem, const Decomposition& decomposition,
                     Direction direction, const Platform& platform);

}  // namespace weft::detail
