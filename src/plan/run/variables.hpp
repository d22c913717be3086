#pragma once

#include <span>
#include <utility>
#include <vector>

#include "device/selection.hpp"
#include "program/program.hpp"

namespace weft::detail {

/// What the variables of a plan's formulas hold now.
class Variables {
 public:
  explicit Variables(std::vector<Variable> slots) : slots_(std::move(slots)) {}

  std::span<const Variable> slots() const { return slots_; }
  /// Changes all slots of that name, or none.
  void set(const Variable& variable);
  /// Refuses an array that the program would read, but cannot.
  void check(const Program& program, const DeviceChoice& device) const;

 private:
  void check(const Evaluate& formula, const DeviceChoice& device) const;

  std::vector<Variable> slots_;
};

}  // namespace weft::detail
