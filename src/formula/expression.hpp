#pragma once

#include <vector>

#include "weft/element.hpp"

namespace weft::detail {

/// What a node does. All nodes are real, and a truth value is 0 or 1.
enum class Op {
  constant,
  /// The internal index along the axis `slot`.
  index,
  /// One part of the field `slot`, or of the variable in that slot.
  input,
  scalar,
  array,

  add,
  subtract,
  multiply,
  divide,
  /// These two give the second operand if either is NaN.
  minimum,
  maximum,
  less,
  less_equal,
  equal,
  /// The second operand where the first is not 0, and else the third.
  select,
  /// The last entry of the table that is at most the operand, or 0.
  search,
  negate,

  // The functions of <cmath> with these names.
  fabs,
  sqrt,
  floor,
  rint,
  exp,
  log,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  tanh,
  expm1,
  log1p,
  erf,
  erfc,
  atan2,
  pow,
  fmod,
  copysign,
};

struct Node {
  Op op = Op::constant;
  /// Earlier nodes, or -1.
  int operands[3] = {-1, -1, -1};
  double value = 0;
  int slot = 0;
  /// Of what an `input`, a `scalar` or an `array` reads.
  ElementType type = ElementType::float64;
  int part = 0;
};

/// A formula as straight-line code, in which every node serves a result.
struct Expression {
  std::vector<Node> nodes;
  std::vector<int> results;
  /// `float32` or `float64`: what it computes in.
  ElementType precision = ElementType::float64;
  /// Ascending, for `search`.
  std::vector<double> table{};
};

/// For the operations from `add` on, but `search`.
double compute(Op op, double a, double b, double c);

/// For the operations from `fabs` on.
const char* function_name(Op op);

}  // namespace weft::detail
