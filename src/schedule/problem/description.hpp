#pragma once

#include <string>

#include "schedule/problem/problem.hpp"

namespace weft::detail {

/// All that the ranks must agree on, as "name: value; name: value". It is part of the key of
/// saved tuning, so the text of an existing problem must never change.
std::string describe(const Problem& problem);

const char* operation_name(const Operation& operation);

}  // namespace weft::detail
