#include "formula/expression.hpp"

#include <cmath>
#include <iterator>

namespace weft::detail {
namespace {

struct Function {
  const char* name;
  double (*compute)(double, double);
};

#define WEFT_UNARY(name)                                 \
  {                                                      \
#name, [](double a, double) { return std::name(a); } \
  }
#define WEFT_BINARY(name)                                     \
  {                                                           \
#name, [](double a, double b) { return std::name(a, b); } \
  }
constexpr Function functions[] = {
    WEFT_UNARY(fabs),  WEFT_UNARY(sqrt),  WEFT_UNARY(floor),    WEFT_UNARY(rint),
    WEFT_UNARY(exp),   WEFT_UNARY(log),   WEFT_UNARY(sin),      WEFT_UNARY(cos),
    WEFT_UNARY(tan),   WEFT_UNARY(asin),  WEFT_UNARY(acos),     WEFT_UNARY(atan),
    WEFT_UNARY(sinh),  WEFT_UNARY(cosh),  WEFT_UNARY(tanh),     WEFT_UNARY(expm1),
    WEFT_UNARY(log1p), WEFT_UNARY(erf),   WEFT_UNARY(erfc),     WEFT_BINARY(atan2),
    WEFT_BINARY(pow),  WEFT_BINARY(fmod), WEFT_BINARY(copysign)};

constexpr int number_of(Op op) { return static_cast<int>(op) - static_cast<int>(Op::fabs); }
static_assert(std::size(functions) == number_of(Op::copysign) + 1);

}  // namespace

double compute(Op op, double a, double b, double c) {
  switch (op) {
    case Op::add:
      return a + b;
    case Op::subtract:
      return a - b;
    case Op::multiply:
      return a * b;
    case Op::divide:
      return a / b;
    case Op::minimum:
      return a < b ? a : b;
    case Op::maximum:
      return a > b ? a : b;
    case Op::less:
      return a < b ? 1 : 0;
    case Op::less_equal:
      return a <= b ? 1 : 0;
    case Op::equal:
      return a == b ? 1 : 0;
    case Op::select:
      return a != 0 ? b : c;
    case Op::negate:
      return -a;
    default:
      return functions[number_of(op)].compute(a, b);
  }
}

const char* function_name(Op op) { return functions[number_of(op)].name; }

}  // namespace weft::detail
