#pragma once

#include <memory>

#include "program/program.hpp"
#include "program/runner.hpp"

namespace weft::detail::cpu {

std::unique_ptr<Runner> make_narrow_runner(const Stage& stage, Conversion conversion,
                                           const RunnerSettings& settings);

}  // namespace weft::detail::cpu
