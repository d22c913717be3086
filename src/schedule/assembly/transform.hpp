#pragma once

#include <string>
#include <vector>

#include "program/program.hpp"
#include "schedule/decomposition/decomposition.hpp"
#include "schedule/platform.hpp"

namespace weft::detail {

/// Forward and backward, or the one program of a convolution.
std::vector<Program> transform_programs(const Problem& problem, const Decomposition& decomposition,
                                        const Platform& platform);

/// What the user should know of a decomposition.
std::vector<std::string> decomposition_notes(const Problem& problem,
                                             const Decomposition& decomposition, int ranks);

}  // namespace weft::detail
