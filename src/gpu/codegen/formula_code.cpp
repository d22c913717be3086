#include "gpu/codegen/formula_code.hpp"

#include <bit>
#include <map>
#include <utility>

#include "base/arithmetic.hpp"
#include "gpu/codegen/side_code.hpp"
#include "gpu/shapes/walk.hpp"

namespace weft::detail {
namespace {

Index bits_of(double value) { return std::bit_cast<Index>(value); }

/// Writes the nodes of an expression, each as a constant `n<number>` of the type `T`.
class NodeWriter {
 public:
  NodeWriter(KernelBuilder& builder, const Evaluate& formula, const Box& box, const Indices& corner)
      : builder_(builder), formula_(formula), box_(box), corner_(corner) {}

  std::string operator()(const Node& node) {
    const auto [a, b, c] = node.operands;
    const auto infix = [&node](const char* symbol) {
      return concat("n", node.operands[0], " ", symbol, " n", node.operands[1]);
    };
    switch (node.op) {
      case Op::constant:
        return concat("bit_cast<double>(", static_cast<std::uint64_t>(bits_of(node.value)), "ULL)");
      case Op::index:
        return concat(number_in(builder_.add_word(bits_of(box_.lower[node.slot]))), " + T(site.at[",
                      node.slot, "])");
      case Op::input:
        return concat("as<Pair<T>>(value",
                      formula_.input_fields > 0 ? concat(".values[", node.slot, "]") : "", ").",
                      node.part == 0 ? "x" : "y");
      case Op::scalar:
        return number_in(words_of(node, 2) + node.part);
      case Op::array:
        return concat("array_part<", device_type(real_type(node.type)), ", ",
                      is_complex(node.type) ? 2 : 1, ", ", words_of(node, 1 + box_.dimensions()),
                      ">(arguments, site, ", node.part, ")");
      case Op::add:
        return infix("+");
      case Op::subtract:
        return infix("-");
      case Op::multiply:
        return infix("*");
      case Op::divide:
        return infix("/");
      case Op::minimum:
        return concat(infix("<"), " ? ", infix(":"));
      case Op::maximum:
        return concat(infix(">"), " ? ", infix(":"));
      case Op::less:
        return infix("<");
      case Op::less_equal:
        return infix("<=");
      case Op::equal:
        return infix("==");
      case Op::select:
        return concat("n", a, " != 0 ? n", b, " : n", c);
      case Op::search: {
        const std::vector<double>& table = formula_.expression->table;
        return concat("search<", table.size(), ">(arguments.pointer<double>(",
                      builder_.add_table(std::as_bytes(std::span(table))), "), n", a, ")");
      }
      case Op::negate:
        return concat("-n", a);
      default:
        return concat("::", function_name(node.op), "(", b < 0 ? concat("n", a) : infix(","), ")");
    }
  }

 private:
  static std::string number_in(int word) {
    return concat("T(bit_cast<double>(arguments.integer(", word, ")))");
  }

  /// The first of the words that a call fills from the node's variable.
  int words_of(const Node& node, int count) {
    KernelSpec& spec = builder_.spec();
    const auto [place, fresh] = words_.try_emplace(node.slot, static_cast<int>(spec.words.size()));
    if (!fresh) return place->second;
    spec.words.resize(spec.words.size() + count);
    Indices skipped = box_.lower;
    for (int axis = 0; axis < skipped.size(); ++axis) skipped[axis] -= corner_[axis];
    spec.variables.push_back({node.slot, place->second, formula_.strides, skipped});
    return place->second;
  }

  KernelBuilder& builder_;
  const Evaluate& formula_;
  const Box& box_;
  const Indices& corner_;
  std::map<int, int> words_;
};

}  // namespace

std::string define_formula(KernelBuilder& builder, const Evaluate& formula, const Box& box,
                           const Indices& corner) {
  builder.require("formulas.cuh");
  const Expression& expression = *formula.expression;
  NodeWriter writer(builder, formula, box, corner);
  std::string body = alias("T", device_type(expression.precision));
  for (std::size_t number = 0; number < expression.nodes.size(); ++number) {
    body += concat("  const T n", number, " = T(", writer(expression.nodes[number]), ");\n");
  }
  const std::string type = device_type(formula.output);
  const std::size_t parts = is_complex(formula.output) ? 2 : 1;
  std::string results;
  for (std::size_t first = 0; first < expression.results.size(); first += parts) {
    results += concat(first > 0 ? ", " : "", "as<", type, ">(Pair<T>{n", expression.results[first],
                      ", n", expression.results[first + parts - 1], "})");
  }
  const std::size_t count = expression.results.size() / parts;
  if (formula.input_fields > 0 || count > 1) {
    results = concat("Fields<", type, ", ", count, ">{{", results, "}}");
  }
  std::string name = concat("formula", builder.unique_number());
  builder.define(concat("template <class Value>\n__forceinline__ auto ", name,
                        "(const Arguments& arguments, const Site& site, const Value& value) {\n",
                        body, "  return ", results, ";\n}\n"));
  return name;
}

KernelSpec tridiagonal_kernel(const SolveLines& solve, const Indices& corner, const End& lines,
                              const End& ratios) {
  const Section section{ratios.element.type, lines, ratios};
  KernelBuilder builder(section.precision);
  define_source(builder, section);
  define_destination(builder, section);
  const std::string shift = define_formula(builder, solve.shift, lines.box, corner);
  std::vector<long double> bands;
  for (std::size_t j = 0; j < solve.diagonal.size(); ++j) {
    bands.insert(bands.end(), {solve.lower[j], solve.diagonal[j], solve.upper[j]});
  }
  Indices extents = lines.box.extents();
  const Index length = std::exchange(extents[solve.axis], 1);
  const Walk walk = make_walk(extents, lines.fastest_first());
  builder.define(concat(
      "struct Shape {\n", alias("Source", "SourceSide"), alias("Destination", "DestinationSide"),
      alias("Order", walk.type), constant("axis", solve.axis),
      constant("length", length, "Coordinate"), constant("bands", builder.add_real_table(bands)),
      "  static constexpr Real tolerance = ", real_literal(solve.tolerance(section.precision)),
      ";\n  __forceinline__ static Real shift(const Arguments& arguments, const Site& site) { "
      "return ",
      shift, "(arguments, site, 0); }\n};\n"));
  constexpr int few_threads = 64;
  builder.spec().launch = {ceil_div(walk.count, few_threads), few_threads};
  builder.spec().description = "a tridiagonal solve";
  return builder.finish("tridiagonal.cuh", "solve_lines<Shape>(arguments)", lines.box.extents());
}

}  // namespace weft::detail
