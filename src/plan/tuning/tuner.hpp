#pragma once

#include <string>
#include <vector>

#include "plan/run/choices.hpp"
#include "plan/schedulers/scheduler.hpp"

namespace weft::detail {

/// Collective. Improves on `guess` from saved tuning, or by timing as far as the effort asks. It
/// may leave the scheduler prepared for another grid. `arena` is the caller's workspace, or null.
Choices tune(const Resources& resources, const Settings& settings, Scheduler& scheduler,
             const Choices& guess, const Arena* arena, std::vector<std::string>& notes);

}  // namespace weft::detail
