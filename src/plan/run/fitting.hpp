#pragma once

#include <functional>
#include <vector>

#include "plan/run/choices.hpp"

namespace weft::detail {

/// Finds the choices with which a plan fits its memory, and overlaps its messages where that pays.
struct Fitting {
  /// The programs of this rank.
  std::function<std::vector<Program>(const Choices&)> build;
  /// Replaces values by the largest of all ranks.
  std::function<void(std::span<Index>)> maximum;
  int rank = 0;

  /// Collective. Sets the pipeline depth and the rounds of `choices`, and returns their programs.
  /// It takes the first of ever more rounds that `fits`, or else those that need the least.
  std::vector<Program> fit(Choices& choices,
                           const std::function<bool(const std::vector<Program>&)>& fits) const;
  /// The same for `choices.workspace_limit`. With `strict`, it refuses one that cannot be met.
  std::vector<Program> within_limit(Choices& choices, bool strict = true) const;
};

/// For the report.
std::vector<std::string> fitting_notes(const Choices& choices,
                                       const std::vector<Program>& programs);

}  // namespace weft::detail
