#include "formula/numbers.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/fail.hpp"

namespace weft::detail {
namespace {

using Arguments = std::span<const Number>;

/// A part that is zero by construction drops out, as the real part of 1j does.
Term times(Term a, Term b) { return a.is(0) || b.is(0) ? Term(0) : a * b; }
Term fabs(Term a) { return apply(Op::fabs, a); }

Number like(bool complex, Term re, Term im) { return complex ? Number(re, im) : Number(re); }

Number operator*(const Number& a, const Number& b) {
  if (!a.complex && !b.complex) return a.re * b.re;
  return {times(a.re, b.re) - times(a.im, b.im), times(a.re, b.im) + times(a.im, b.re)};
}

Number operator/(const Number& a, const Number& b) {
  if (!b.complex) return a.complex ? a * Number(1 / b.re) : Number(a.re / b.re);
  // Scaled, so that the squares cannot overflow.
  const Term scale = 1 / apply(Op::maximum, fabs(b.re), fabs(b.im));
  const Number unit(times(b.re, scale), -times(b.im, scale));
  return a * unit * Number(scale / squared_magnitude(unit));
}

Number choose(Term condition, const Number& a, const Number& b) {
  Number result = like(a.complex || b.complex, select(condition, a.re, b.re),
                       a.im.is(0) && b.im.is(0) ? 0 : select(condition, a.im, b.im));
  result.is_truth = a.is_truth && b.is_truth;
  return result;
}

Term is_equal(const Number& a, const Number& b) { return equal(a.re, b.re) * equal(a.im, b.im); }
Term is_true(const Number& a) { return a.is_truth ? a.re : 1 - is_equal(a, {}); }

/// As NumPy's, it passes a NaN on.
Term extreme(Op op, Term a, Term b) { return select(equal(a, a), apply(op, a, b), a); }

Number magnitude(const Number& a) {
  if (!a.complex) return fabs(a.re);
  const Term large = extreme(Op::maximum, fabs(a.re), fabs(a.im));
  const Term small = apply(Op::minimum, fabs(a.re), fabs(a.im));
  const Term ratio = select(equal(small, large), 1, small / large);
  Number result = large * apply(Op::sqrt, 1 + ratio * ratio);
  result.square = squared_magnitude(a);
  return result;
}

Term angle(const Number& a) { return apply(Op::atan2, a.im, a.re); }

Number exp(const Number& a) {
  const Term size = apply(Op::exp, a.re);
  if (!a.complex) return size;
  return {size * apply(Op::cos, a.im), times(size, apply(Op::sin, a.im))};
}

Number log(const Number& a) {
  return a.complex ? Number(apply(Op::log, magnitude(a).re), angle(a)) : apply(Op::log, a.re);
}

Number sqrt(const Number& a) {
  if (!a.complex) return apply(Op::sqrt, a.re);
  const Term large = apply(Op::sqrt, 0.5 * magnitude(a).re + 0.5 * fabs(a.re));
  const Term small = select(large, 0.5 * fabs(a.im) / large, 0);
  const Term left = less(a.re, 0);
  return {select(left, small, large), apply(Op::copysign, select(left, large, small), a.im)};
}

Number turned(const Number& a) { return {-a.im, a.re}; }
Number turned_back(const Number& a) { return {a.im, -a.re}; }

Number sinh(const Number& a) {
  return like(a.complex, times(apply(Op::sinh, a.re), apply(Op::cos, a.im)),
              times(apply(Op::cosh, a.re), apply(Op::sin, a.im)));
}

Number cosh(const Number& a) {
  return like(a.complex, times(apply(Op::cosh, a.re), apply(Op::cos, a.im)),
              times(apply(Op::sinh, a.re), apply(Op::sin, a.im)));
}

Number tanh(const Number& a) {
  const Term along = apply(Op::tanh, a.re);
  const Term across = apply(Op::tan, a.im);
  return a.complex ? Number(along, across) / Number(1, times(along, across)) : along;
}

Number sin(const Number& a) {
  return a.complex ? turned_back(sinh(turned(a))) : apply(Op::sin, a.re);
}

Number power(const Number& base, const Number& exponent) {
  const double n = exponent.re.value;
  const bool constant = !exponent.complex && exponent.re.is_constant();
  if (constant && n == 0.5) return sqrt(base);
  if (constant && n == std::rint(n) && std::abs(n) <= 64) {
    if (n < 0) return Number(1) / power(base, Term(-n));
    if (n <= 1) return n == 1 ? base : like(base.complex, 1, 0);
    if (n == 2 && base.square) return *base.square;
    if (n == 2 || std::fmod(n, 2) == 1) return power(base, Term(n - 1)) * base;
    return power(power(base, Term(2)), Term(n / 2));
  }
  if (!base.complex && !exponent.complex) return apply(Op::pow, base.re, exponent.re);
  return choose(is_equal(base, {}), is_equal(exponent, {}),
                exp(exponent * log({base.re, base.im})));
}

/// With the sign of `b`, as in Python.
Term remainder(Term a, Term b) {
  const Term rest = apply(Op::fmod, a, b);
  return select(equal(less(rest, 0), less(b, 0)), rest, select(rest, rest + b, 0));
}

struct Function {
  std::string_view name;
  std::size_t arguments;
  bool takes_complex;
  Number (*apply)(Arguments);
};

template <Op op>
constexpr Function real_function(std::string_view name) {
  return {name, 1, false, [](Arguments x) -> Number { return apply(op, x[0].re); }};
}

template <Number (*function)(const Number&)>
constexpr Function complex_function(std::string_view name) {
  return {name, 1, true, [](Arguments x) { return function(x[0]); }};
}

constexpr Function functions[] = {
    complex_function<magnitude>("abs"),
    complex_function<sqrt>("sqrt"),
    complex_function<exp>("exp"),
    complex_function<log>("log"),
    complex_function<sin>("sin"),
    complex_function<sinh>("sinh"),
    complex_function<cosh>("cosh"),
    complex_function<tanh>("tanh"),
    {"cos", 1, true,
     [](Arguments x) { return x[0].complex ? cosh(turned(x[0])) : apply(Op::cos, x[0].re); }},
    {"tan", 1, true,
     [](Arguments x) {
       return x[0].complex ? turned_back(tanh(turned(x[0]))) : apply(Op::tan, x[0].re);
     }},
    {"log2", 1, true, [](Arguments x) { return log(x[0]) / Term(std::numbers::ln2); }},
    {"log10", 1, true, [](Arguments x) { return log(x[0]) / Term(std::numbers::ln10); }},
    {"real", 1, true, [](Arguments x) -> Number { return x[0].re; }},
    {"imag", 1, true, [](Arguments x) -> Number { return x[0].im; }},
    {"conj", 1, true, [](Arguments x) { return like(x[0].complex, x[0].re, -x[0].im); }},
    {"angle", 1, true, [](Arguments x) -> Number { return angle(x[0]); }},
    {"where", 3, true,
     [](Arguments x) { return choose(x[0].complex ? is_true(x[0]) : x[0].re, x[1], x[2]); }},
    real_function<Op::asin>("arcsin"),
    real_function<Op::acos>("arccos"),
    real_function<Op::atan>("arctan"),
    real_function<Op::expm1>("expm1"),
    real_function<Op::log1p>("log1p"),
    real_function<Op::erf>("erf"),
    real_function<Op::erfc>("erfc"),
    real_function<Op::floor>("floor"),
    real_function<Op::rint>("round"),
    {"ceil", 1, false, [](Arguments x) -> Number { return -apply(Op::floor, -x[0].re); }},
    {"sign", 1, false,
     [](Arguments x) -> Number {
       return select(less(0, x[0].re), 1, select(less(x[0].re, 0), -1, x[0].re));
     }},
    {"sinc", 1, false,
     [](Arguments x) -> Number {
       const Term phase = std::numbers::pi * x[0].re;
       return select(phase, apply(Op::sin, phase) / phase, 1);
     }},
    {"arctan2", 2, false,
     [](Arguments x) -> Number {
       return angle({x[1].re, x[0].re});
     }},
    {"hypot", 2, false,
     [](Arguments x) {
       return magnitude({x[0].re, x[1].re});
     }},
    {"minimum", 2, false,
     [](Arguments x) -> Number { return extreme(Op::minimum, x[0].re, x[1].re); }},
    {"maximum", 2, false,
     [](Arguments x) -> Number { return extreme(Op::maximum, x[0].re, x[1].re); }},
};

const Function* function_named(std::string_view name) {
  const Function* found = std::ranges::find(functions, name, &Function::name);
  return found != std::end(functions) ? found : nullptr;
}

/// Python binds these tighter than a comparison, so that `a > 0 & b > 0` is a mistake.
void check_truth(std::string_view symbol, const Number& a) {
  if (!a.is_truth) refuse("applies '", symbol, "' to a number; put each comparison in brackets");
}

}  // namespace

Number Number::read(Builder& builder, Op op, int slot, ElementType type) {
  const auto part = [&](int number) {
    return builder.add({.op = op, .slot = slot, .type = type, .part = number});
  };
  return is_complex(type) ? Number{part(0), part(1)} : Number(part(0));
}

Number Number::truth(Term term) {
  Number result(term);
  result.is_truth = true;
  return result;
}

Term squared_magnitude(const Number& number) {
  return number.re * number.re + number.im * number.im;
}

Number apply_unary(std::string_view symbol, const Number& a) {
  if (symbol == "+") return a;
  if (symbol == "-") return like(a.complex, -a.re, a.complex ? -a.im : 0);
  if (symbol == "~") check_truth(symbol, a);
  return Number::truth(1 - is_true(a));
}

Number apply_binary(std::string_view symbol, const Number& a, const Number& b) {
  const bool complex = a.complex || b.complex;
  if (symbol == "+") return like(complex, a.re + b.re, a.im + b.im);
  if (symbol == "-") return like(complex, a.re - b.re, a.im - b.im);
  if (symbol == "*") return a * b;
  if (symbol == "/") return a / b;
  if (symbol == "**") return power(a, b);
  if (symbol == "==") return Number::truth(is_equal(a, b));
  if (symbol == "!=") return Number::truth(1 - is_equal(a, b));
  if (symbol == "&" || symbol == "|" || symbol == "and" || symbol == "or") {
    check_truth(symbol, a);
    check_truth(symbol, b);
    const bool both = symbol == "&" || symbol == "and";
    return Number::truth(apply(both ? Op::minimum : Op::maximum, a.re, b.re));
  }
  if (complex) refuse("applies '", symbol, "' to a complex value");
  if (symbol == "%") return remainder(a.re, b.re);
  if (symbol == "//") return apply(Op::rint, (a.re - remainder(a.re, b.re)) / b.re);
  const Op op = symbol.ends_with('=') ? Op::less_equal : Op::less;
  return Number::truth(symbol[0] == '<' ? apply(op, a.re, b.re) : apply(op, b.re, a.re));
}

bool is_function(std::string_view name) { return function_named(name) != nullptr; }

Number apply_function(std::string_view name, Arguments arguments) {
  const Function* function = function_named(name);
  if (function == nullptr) refuse("calls the unknown function '", name.substr(0, 32), "'");
  if (arguments.size() != function->arguments) {
    refuse("gives '", name, "' ", arguments.size(), " arguments in place of ", function->arguments);
  }
  if (!function->takes_complex && std::ranges::any_of(arguments, &Number::complex)) {
    refuse("applies '", name, "' to a complex value");
  }
  return function->apply(arguments);
}

}  // namespace weft::detail
