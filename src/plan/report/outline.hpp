#pragma once

#include <memory>
#include <span>
#include <vector>

#include "plan/run/choices.hpp"
#include "weft/report.hpp"

namespace weft::detail {

inline constexpr std::size_t workspace_alignment = 256;

std::size_t workspace_bytes(const std::vector<Program>& programs);

/// The report of one program. Runners, messengers and the times of actions may be left out.
ProgramReport outline(const Program& program, std::span<const std::unique_ptr<Runner>> runners = {},
                      std::span<const std::unique_ptr<Messenger>> messengers = {},
                      std::span<const double> milliseconds = {});

/// What the programs and the choices alone tell of a plan, without the report of each program.
Report summary(const std::vector<Program>& programs, const Choices& choices, bool single_node);

}  // namespace weft::detail
