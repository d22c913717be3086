#pragma once

#include <memory>
#include <span>

#include "cpu/lines/line_method.hpp"
#include "program/runner.hpp"

namespace weft::detail::cpu {

/// Whether a block that spans the axes of all these transforms fits a cache.
bool accepts(std::span<const Transform> transforms, const Box& box, Element element, bool plain,
             const RunnerSettings& settings);

/// For any stage. `make_method` supplies its transforms.
std::unique_ptr<Runner> make_runner(const Stage& stage, const RunnerSettings& settings,
                                    MethodMaker make_method);

/// An estimate for Weft's own methods. It counts only what grows with the length of a line.
StageMemory stage_memory(const Stage& stage, const RunnerSettings& settings);

/// For a stage without steps.
std::unique_ptr<Runner> make_move_runner(const Stage& stage, const RunnerSettings& settings);

}  // namespace weft::detail::cpu
