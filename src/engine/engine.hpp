#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "program/runner.hpp"

namespace weft::detail {

/// One way of running stages on one device. An engine runs every stage that it `accepts`,
/// moves and operations included, and borrows from Weft's own kernels what it lacks.
struct EngineEntry {
  Engine name;
  Device device;
  /// Why it cannot be used in this process, or nothing.
  std::optional<std::string> (*obstacle)();
  /// Whether to do all these transforms, on this box of input elements, as one stage. `plain`
  /// says that they are the whole call: from one array straight to the other, without operations.
  /// It is not asked about a single transform, with or without operations, nor about the middle
  /// of a convolution along one axis: every engine takes those.
  bool (*accepts)(std::span<const Transform> transforms, const Box& box, Element element,
                  bool plain, const RunnerSettings& settings);
  std::unique_ptr<Runner> (*make_runner)(const Stage& stage, const RunnerSettings& settings);
  /// An estimate that allocates nothing large, or null if the engine has none.
  StageMemory (*stage_memory)(const Stage& stage, const RunnerSettings& settings) = nullptr;
};

/// The engines of this build. The first usable one of a device is its default.
std::span<const EngineEntry> engines();

}  // namespace weft::detail
