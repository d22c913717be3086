#pragma once

#include <vector>

#include "schedule/problem/problem.hpp"

namespace weft::detail {

/// What reaches a formula, and what it must give.
struct FormulaSite {
  bool physical = true;
  bool middle = false;
  Index batch = 1;
  ElementType input = ElementType::float64;
  /// `opaque` leaves it to the formula.
  ElementType output = ElementType::opaque;
  /// If not negative, it gives one value for each line along this axis.
  int line_axis = -1;
};

/// The formula in an operation, or null.
const Formula* formula_in(const Operation& operation);

/// The variables of all the problem's formulas. Their places in this list are their slots.
std::vector<Variable> variables_of(const Problem& problem);

/// Refuses a type or strides that no variable can have. A refusal reads on from a formula's name.
void check_variable(const Variable& variable);

/// `formula` lies in one of the problem's lists. A refusal reads on from its name.
Evaluate compile_formula(const Problem& problem, const Formula& formula, const FormulaSite& site);

}  // namespace weft::detail
