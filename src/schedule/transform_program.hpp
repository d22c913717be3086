#pragma once

#include "schedule/legs.hpp"
#include "schedule/program.hpp"

namespace weft::detail {

/// Gives a course its memory, exchanges and order of actions.
Program program_of(std::string name, Course course, bool in_place, const Route& route);

}  // namespace weft::detail
