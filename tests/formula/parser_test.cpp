#include "formula/parser.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "program/shell_tally.hpp"
#include "support/fuzz.hpp"

namespace weft::test {
namespace {

using detail::Number;

double value_of(const char* text) {
  return detail::parse_formula(text, [](std::string_view) { return std::nullopt; })[0].re.value;
}

TEST(Formula, BindsAsPythonDoes) {
  EXPECT_EQ(value_of("-2**2"), -4);
  EXPECT_EQ(value_of("2**3**2"), 512);
  EXPECT_EQ(value_of("2**-1*4"), 2);
  EXPECT_EQ(value_of("8 / 4 / 2 - 1 - 1"), -1);
  EXPECT_EQ(value_of("-7 % 3 + -7 // 2"), -2);
  EXPECT_EQ(value_of("3 > 2 > 1"), 1);
  EXPECT_EQ(value_of("not 1 > 2 and 1 > 2 or 1 > 2"), 0);
  EXPECT_EQ(value_of("(1 > 0) | (1 > 0) & (1 > 2)"), 1);
  EXPECT_EQ(value_of("x = 1e1-1; x = x * 1.e+1 # a comment\n x + 1j * 1j"), 89);
}

TEST(Formula, AcceptedTextGivesNodesInOrder) {
  const char* valid = "s = k**2 + .5e1j; where((k > 0) & (v != 1), v / s, -exp(v)**k), abs(v) % 2";
  fuzz(valid, 20000, [](const std::string& text) {
    detail::Builder builder;
    const auto names = [&](std::string_view name) -> std::optional<Number> {
      if (name == "k") return builder.index(1);
      if (name != "v") return std::nullopt;
      return Number::read(builder, detail::Op::input, 0, ElementType::complex128);
    };
    std::vector<detail::Term> parts;
    for (const Number& result : detail::parse_formula(text, names)) {
      parts.insert(parts.end(), {result.re, result.im});
    }
    const detail::Expression expression = builder.finish(parts, ElementType::float64);
    for (int number = 0; number < std::ssize(expression.nodes); ++number) {
      ASSERT_LT(std::ranges::max(expression.nodes[number].operands), number);
    }
    ASSERT_LT(std::ranges::max(expression.results), std::ssize(expression.nodes));
  });
}

TEST(OrderlessSum, IsTheSameInAnyOrder) {
  std::vector terms{-1e20, -3.5, 5e-324, 1e-30, 0.25, 1e20};
  do {
    detail::OrderlessSum halves[2];
    for (std::size_t i = 0; i < terms.size(); ++i) halves[i % 2].add(terms[i]);
    halves[0].add(halves[1]);
    ASSERT_EQ(halves[0].value(), -3.25);
  } while (std::next_permutation(terms.begin(), terms.end()));
}

}  // namespace
}  // namespace weft::test
