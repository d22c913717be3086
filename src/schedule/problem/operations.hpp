#pragma once

#include <vector>

#include "schedule/problem/problem.hpp"

namespace weft::detail {

/// Where a list of the user's operations acts.
struct OperationSite {
  Position position = Position::load;
  /// Whether the data is on the physical side of the transform there.
  bool physical = true;
  /// The global batch that reaches it.
  Index batch = 1;
  Device device = Device::cpu;
};

/// A list in the form that `Elementwise` promises, except for the strides of `Multiply`.
struct CheckedOperations {
  std::vector<StageOperation> operations;
  Position position = Position::load;
  Element input;
  Element output;
  /// The global batch that it leaves.
  Index batch = 1;
  bool raw = false;
};

/// Refuses a list that cannot act at that site, naming the operation.
CheckedOperations check_operations(const Problem& problem, const std::vector<Operation>& operations,
                                   const OperationSite& site);

/// The caller's array that a list on load reads, or that one on store writes.
Side side_of(const Problem& problem, bool physical, const Box& box,
             const CheckedOperations& checked);

/// The step for a rank whose data there lies as `layout` does, in the internal box `box`.
Elementwise elementwise_of(const CheckedOperations& checked, const Layout& layout, const Box& box,
                           const Indices& origin);

}  // namespace weft::detail
