#include "formula/builder.hpp"

#include <bit>

#include "base/fail.hpp"

namespace weft::detail {

Term Builder::add(const Node& node) {
  const auto [a, b, c] = node.operands;
  const auto [place, fresh] =
      numbers_.try_emplace({static_cast<int>(node.op), a, b, c,
                            std::bit_cast<std::int64_t>(node.value), node.slot, node.part},
                           static_cast<int>(nodes_.size()));
  if (fresh) nodes_.push_back(node);
  if (nodes_.size() > most_nodes) refuse("needs more than ", most_nodes, " real operations");
  return {*this, place->second};
}

Expression Builder::finish(const std::vector<Term>& results, ElementType precision) {
  Expression expression{.precision = precision};
  for (const Term& result : results) expression.results.push_back(node_of(result));
  std::vector<bool> needed(nodes_.size());
  for (const int result : expression.results) needed[result] = true;
  for (auto number = std::ssize(nodes_) - 1; number >= 0; --number) {
    for (const int operand : nodes_[number].operands) {
      if (needed[number] && operand >= 0) needed[operand] = true;
    }
  }
  std::vector<int> renumbered(nodes_.size());
  for (std::size_t number = 0; number < nodes_.size(); ++number) {
    if (!needed[number]) continue;
    renumbered[number] = static_cast<int>(expression.nodes.size());
    for (int& operand : expression.nodes.emplace_back(nodes_[number]).operands) {
      if (operand >= 0) operand = renumbered[operand];
    }
  }
  for (int& result : expression.results) result = renumbered[result];
  return expression;
}

Term apply(Op op, Term a, std::optional<Term> b, std::optional<Term> c) {
  const Term second = b.value_or(0);
  const Term third = c.value_or(0);
  if (op == Op::select && a.is_constant()) return a.value != 0 ? second : third;
  Builder* builder = nullptr;
  for (const Term& term : {a, second, third}) {
    if (!term.is_constant()) builder = term.builder;
  }
  if (builder == nullptr) return compute(op, a.value, second.value, third.value);

  if ((op == Op::add && a.is(0)) || (op == Op::multiply && a.is(1))) return second;
  if ((op == Op::add || op == Op::subtract) && second.is(0)) return a;
  if ((op == Op::multiply || op == Op::divide) && second.is(1)) return a;
  return builder->add({.op = op,
                       .operands = {builder->node_of(a), b ? builder->node_of(*b) : -1,
                                    c ? builder->node_of(*c) : -1}});
}

}  // namespace weft::detail
