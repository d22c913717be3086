#pragma once

#include <string>

#include "program/program.hpp"
#include "schedule/platform.hpp"
#include "schedule/stages/draft.hpp"

namespace weft::detail {

/// The `workspace_bytes` of a program that cannot work in rounds.
inline constexpr Index boundless = Index{1} << 62;

/// A call with little workspace. The data stays in the array that the call writes, and each
/// transpose takes it through the workspace in `platform.rounds` parts.
Program program_in_rounds(std::string name, CallDraft call, bool in_place,
                          const Platform& platform);

}  // namespace weft::detail
