#pragma once

#include <functional>
#include <string>

namespace weft::test {

/// Collective work in three parts, of which only the second may be starved.
struct Scenario {
  std::function<void()> before = [] {};
  std::function<void()> starved;
  /// It checks the result if `succeeded`, and drops whatever was made.
  std::function<void(bool succeeded)> after;
  /// Without it, the process' tables are also built under starvation, and would count as leaks.
  bool warm_up = true;
};

/// Collective. For every k, runs the scenario while the k-th allocation of the first or the last
/// rank fails, alone or with all that follow. Each run must end alike on all ranks, in success or
/// for lack of memory, and leave no allocation, mapping or open file behind.
void starve_at_every_allocation(const Scenario& scenario);

}  // namespace weft::test
