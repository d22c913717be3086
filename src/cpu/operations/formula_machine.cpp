#include "cpu/operations/formula_machine.hpp"

#include <algorithm>

#include "cpu/kernels.hpp"

namespace weft::detail::cpu {
namespace {

bool reads_memory(const Node& node) { return node.op == Op::input || node.op == Op::array; }

std::vector<unsigned> dependencies(const std::vector<Node>& nodes) {
  std::vector<unsigned> all;
  for (const Node& node : nodes) {
    unsigned depends = node.op == Op::index ? 1U << node.slot : 0;
    for (const int operand : node.operands) depends |= operand >= 0 ? all[operand] : 0;
    all.push_back(reads_memory(node) || depends >= Instruction::on_every_point
                      ? Instruction::on_every_point
                      : depends);
  }
  return all;
}

constexpr int absorbed = -2;

/// Moves products that nothing else needs into the sums that take them, which saves a trip through
/// a register. Tells `Instruction::product` for each node, or `absorbed`.
std::vector<int> absorb_products(std::vector<Node>& nodes, const std::vector<int>& results,
                                 const std::vector<unsigned>& depends) {
  std::vector<int> uses(nodes.size());
  for (const int result : results) ++uses[result];
  for (const Node& node : nodes) {
    for (const int operand : node.operands) {
      if (operand >= 0) ++uses[operand];
    }
  }
  std::vector<int> products(nodes.size(), -1);
  for (std::size_t number = 0; number < nodes.size(); ++number) {
    Node& sum = nodes[number];
    if (sum.op != Op::add && sum.op != Op::subtract) continue;
    for (const int term : {1, 0}) {
      const int operand = sum.operands[term];
      Node& product = nodes[operand];
      if (product.op != Op::multiply || uses[operand] > 1 || depends[operand] != depends[number])
        continue;
      sum = {sum.op, {product.operands[0], product.operands[1], sum.operands[1 - term]}};
      product = {};
      products[number] = term;
      products[operand] = absorbed;
      break;
    }
  }
  return products;
}

}  // namespace

FormulaMachine::FormulaMachine(const Evaluate& evaluate, const Indices& rank_corner)
    : formula(evaluate), corner(rank_corner) {
  std::vector<Node> nodes = formula.expression->nodes;
  const auto count = static_cast<int>(nodes.size());
  const std::vector<unsigned> depends = dependencies(nodes);
  const std::vector<int> products = absorb_products(nodes, formula.expression->results, depends);
  // A value that may be read again without being computed again has a register to itself.
  std::vector<bool> lasts(count);
  std::vector<int> last_use(count, count);
  for (int number = 0; number < count; ++number) {
    for (const int operand : nodes[number].operands) {
      if (operand < 0) continue;
      last_use[operand] = number;
      if (depends[operand] != depends[number]) lasts[operand] = true;
    }
  }
  for (const int result : formula.expression->results) {
    last_use[result] = count;
    if (depends[result] != Instruction::on_every_point) lasts[result] = true;
  }

  std::vector<int> places(count);
  std::vector<int> unused;
  for (int number = 0; number < count; ++number) {
    if (products[number] == absorbed) continue;
    Instruction instruction{
        .node = nodes[number], .depends = depends[number], .product = products[number]};
    Node& node = instruction.node;
    for (int& operand : node.operands) {
      if (operand < 0) continue;
      if (!lasts[operand] && last_use[operand] == number) {
        unused.push_back(places[operand]);
        last_use[operand] = count;
      }
      operand = places[operand];
    }
    if (lasts[number] || unused.empty()) unused.push_back(registers++);
    instruction.target = places[number] = unused.back();
    unused.pop_back();
    const Node& before = nodes[std::max(number - 1, 0)];
    if (reads_memory(node) && before.op == node.op && before.slot == node.slot &&
        before.part < node.part) {
      instructions.back().second_target = instruction.target;
    } else {
      instructions.push_back(instruction);
      if (reads_memory(node)) reads.push_back(node);
    }
  }
  for (const int result : formula.expression->results) results.push_back(places[result]);

  // Longer chunks spread the cost of an instruction, until the registers leave the L1 cache.
  constexpr Index chunk_bytes = 2048;
  chunk = chunk_bytes / static_cast<Index>(size_of(formula.expression->precision));
  register_bytes = chunk_bytes + cache_line;
}

}  // namespace weft::detail::cpu
