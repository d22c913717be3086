#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "formula/expression.hpp"

namespace weft::detail {

class Builder;

/// A node under construction, or a constant. Arithmetic on terms adds nodes to their builder.
struct Term {
  Term(double number = 0) : value(number) {}
  Term(Builder& owner, int number) : builder(&owner), node(number) {}

  bool is_constant() const { return builder == nullptr; }
  bool is(double number) const { return is_constant() && value == number; }

  Builder* builder = nullptr;
  int node = -1;
  double value = 0;
};

/// Makes each distinct node once.
class Builder {
 public:
  static constexpr std::size_t most_nodes = 4096;

  Term add(const Node& node);
  Term index(int axis) { return add({.op = Op::index, .slot = axis}); }
  int node_of(Term term) {
    return term.is_constant() ? add({.value = term.value}).node : term.node;
  }

  /// Drops the nodes that no result needs.
  Expression finish(const std::vector<Term>& results, ElementType precision);

 private:
  std::vector<Node> nodes_;
  std::map<std::array<std::int64_t, 7>, int> numbers_;
};

/// Computes at once what needs no node.
Term apply(Op op, Term a, std::optional<Term> b = {}, std::optional<Term> c = {});

inline Term operator+(Term a, Term b) { return apply(Op::add, a, b); }
inline Term operator-(Term a, Term b) { return apply(Op::subtract, a, b); }
inline Term operator*(Term a, Term b) { return apply(Op::multiply, a, b); }
inline Term operator/(Term a, Term b) { return apply(Op::divide, a, b); }
inline Term operator-(Term a) { return apply(Op::negate, a); }
inline Term less(Term a, Term b) { return apply(Op::less, a, b); }
inline Term equal(Term a, Term b) { return apply(Op::equal, a, b); }
inline Term select(Term condition, Term a, Term b) { return apply(Op::select, condition, a, b); }

}  // namespace weft::detail
