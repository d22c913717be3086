#pragma once

#include "schedule/platform.hpp"
#include "schedule/stages/draft.hpp"

namespace weft::detail {

/// Cuts each stage between its transforms, into as few as the engine accepts.
void cut_stages(CallDraft& call, const Platform& platform);

}  // namespace weft::detail
