#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "formula/builder.hpp"

// The arithmetic and the functions of formulas, as NumPy defines them, in real nodes. Each refuses
// operands that it has no meaning for.

namespace weft::detail {

struct Number {
  Number(Term real = 0) : re(real) {}
  Number(Term real, Term imaginary) : re(real), im(imaginary), complex(true) {}

  /// The parts of an `input`, a `scalar` or an `array`.
  static Number read(Builder& builder, Op op, int slot, ElementType type);
  static Number truth(Term term);

  Term re;
  Term im = 0;
  bool complex = false;
  bool is_truth = false;
  /// Of a magnitude, whose square then needs no root.
  std::optional<Term> square{};
};

Term squared_magnitude(const Number& number);

/// For "-", "+", "~" and "not".
Number apply_unary(std::string_view symbol, const Number& a);
/// For "+", "-", "*", "/", "//", "%", "**", "&", "|", "and", "or" and the comparisons.
Number apply_binary(std::string_view symbol, const Number& a, const Number& b);

bool is_function(std::string_view name);
Number apply_function(std::string_view name, std::span<const Number> arguments);

}  // namespace weft::detail
