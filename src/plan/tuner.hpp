#pragma once

#include <string>
#include <vector>

#include "plan/recipe.hpp"
#include "plan/routing.hpp"

namespace weft::detail {

/// Collective. Improves on `guess` from saved tuning, or by timing as far as the effort asks. It
/// may leave the recipe prepared for another grid. `arena` is the caller's workspace, or null.
Choices tune(const Site& site, const Settings& settings, Recipe& recipe, const Choices& guess,
             const Arena* arena, std::vector<std::string>& notes);

}  // namespace weft::detail
