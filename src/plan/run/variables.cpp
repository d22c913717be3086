#include "plan/run/variables.hpp"

#include <algorithm>
#include <cstdint>

#include "base/fail.hpp"
#include "schedule/problem/formulas.hpp"

namespace weft::detail {
namespace {

std::string nature_of(const Variable& variable) {
  if (variable.array) return concat("an array of ", variable.type);
  return is_complex(variable.type) ? "a complex number" : "a real number";
}

bool can_replace(const Variable& slot, const Variable& given) {
  if (slot.array || given.array) return slot.array == given.array && slot.type == given.type;
  return is_complex(slot.type) || given.value.imag() == 0;
}

}  // namespace

void Variables::set(const Variable& variable) {
  if (std::ranges::find(slots_, variable.name, &Variable::name) == slots_.end()) {
    std::string names;
    for (const Variable& slot : slots_) names += concat(names.empty() ? "" : ", ", slot.name);
    refuse("the plan has no variable '", variable.name, "'; it has ",
           names.empty() ? "none" : names);
  }
  try {
    check_variable(variable);
  } catch (const Error& error) {
    refuse("set ", error.what());
  }
  for (const Variable& slot : slots_) {
    if (slot.name != variable.name || can_replace(slot, variable)) continue;
    refuse("the variable '", slot.name, "' is ", nature_of(slot), ", not ", nature_of(variable));
  }
  for (Variable& slot : slots_) {
    if (slot.name != variable.name) continue;
    slot.value = variable.value;
    slot.data = variable.data;
    slot.strides = variable.strides;
    slot.batch_stride = variable.batch_stride;
  }
}

void Variables::check(const Program& program, const DeviceChoice& device) const {
  if (std::ranges::none_of(slots_, &Variable::array)) return;
  for (const Stage& stage : program.stages) {
    for (const Step& step : stage.steps) {
      const auto* elementwise = std::get_if<Elementwise>(&step.work);
      if (elementwise == nullptr) continue;
      for (const StageOperation& operation : elementwise->operations) {
        if (const Evaluate* formula = formula_in(operation)) check(*formula, device);
      }
    }
  }
}

void Variables::check(const Evaluate& formula, const DeviceChoice& device) const {
  for (const Node& node : formula.expression->nodes) {
    if (node.op != Op::array) continue;
    const Variable& array = slots_[node.slot];
    if (array.data == nullptr) refuse("the array '", array.name, "' has not been set");
    if (!array.strides.empty() && array.strides.size() != formula.strides.size()) {
      refuse("the array '", array.name, "' needs one stride for each axis");
    }
    if (reinterpret_cast<std::uintptr_t>(array.data) % size_of(real_type(array.type)) != 0) {
      refuse("the array '", array.name, "' is not aligned");
    }
    if (!reachable(array.data, device)) {
      refuse("the array '", array.name, "' is not memory that the ", device.device, " can use");
    }
  }
}

}  // namespace weft::detail
