#include "gpu/codegen/operation_code.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "gpu/codegen/callback_code.hpp"
#include "gpu/codegen/formula_code.hpp"

namespace weft::detail {
namespace {

/// Gives the expression of one operation on `value` at `site`.
struct OperationWriter {
  KernelBuilder& builder;
  const Chain& chain;
  std::string side;

  std::string operator()(const Callback& callback) const {
    builder.spec().launch.early = false;
    return callback_expression(builder, chain, callback, side);
  }

  std::string operator()(const Convert& convert) const {
    if (convert.offset == 0) return "computable(value)";
    return concat("subtract(computable(value), arguments.real(", builder.add_real(convert.offset),
                  "))");
  }

  std::string operator()(const Scale& scale) const {
    return concat("computable(value) * arguments.real(", builder.add_real(scale.factor), ")");
  }

  std::string operator()(const Multiply& multiply) const {
    builder.spec().launch.early = false;
    Indices strides{multiply.batch_stride};
    for (const Index stride : multiply.strides) strides.push_back(stride);
    const auto bytes = static_cast<Index>(size_of(multiply.type));
    Index first = word_of(multiply.factors);
    for (int axis = 0; axis < strides.size(); ++axis) {
      first += (chain.box.lower[axis] - chain.work.corner[axis]) * strides[axis] * bytes;
    }
    return concat("computable(value) * fetch_factor<", first % bytes == 0, ">(arguments.pointer<",
                  device_type(multiply.type), ">(", builder.add_word(first), ") + offset_of<",
                  list_type(strides), ">(site))");
  }

  std::string operator()(const MultiplyAxis& multiply) const {
    const int axis = multiply.axis + 1;
    const bool complex =
        std::ranges::any_of(multiply.factors, [](auto factor) { return factor.imag() != 0; });
    std::vector<long double> table;
    for (Index index = chain.box.lower[axis]; index < chain.box.upper[axis]; ++index) {
      table.push_back(multiply.factors[index].real());
      if (complex) table.push_back(multiply.factors[index].imag());
    }
    return concat("computable(value) * fetch(arguments.pointer<", complex ? "Complex" : "Real",
                  ">(", builder.add_real_table(table), ") + site.at[", axis, "])");
  }

  std::string operator()(const MultiplyTwiddle& multiply) const {
    builder.require("twiddle.cuh");
    std::string words;
    using Words = std::array<Word, sizeof(Twiddle) / sizeof(Word)>;
    for (const Word word : std::bit_cast<Words>(multiply.twiddle)) words += concat(word, "ULL, ");
    const auto [row, fast] = multiply.rows;
    const int slow = row > 0 ? multiply.rows.slow_axis() : fast;
    const Index first =
        chain.box.lower[slow] * row + chain.box.lower[fast] + chain.work.origin[fast - 1];
    return concat("twiddled<", device_type(multiply.to), ">({{", words, "}}, computable(value), ",
                  "arguments.integer(", builder.add_word(first), ") + Index(site.at[", slow,
                  "]) * ", row, " + site.at[", fast, "])");
  }

  std::string operator()(const SquaredMagnitude& /*magnitude*/) const {
    return "squared_magnitude(computable(value))";
  }

  std::string operator()(const Evaluate& formula) const {
    return define_formula(builder, formula, chain.box, chain.work.corner) +
           "(arguments, site, value)";
  }

  template <class Other>
  std::string operator()(const Other& /*other*/) const {
    fail(ErrorCode::internal, "an operation with a kernel of its own is left in a chain");
  }

  /// The store does the sum.
  std::string operator()(const SumBatch& /*sum*/) const { return "value"; }
};

/// Each operation's result has a type of its own, so each has a scope of its own.
void define_chains(KernelBuilder& builder, const std::string& name, std::span<const Chain> chains,
                   const std::string& side, bool fields) {
  std::string body;
  int count = 0;
  for (const Chain& chain : chains) {
    for (const StageOperation& operation : chain.work.operations) {
      const std::string function =
          concat("[&](const Site& site, const auto& value) { return ",
                 std::visit(OperationWriter{builder, chain, side}, operation), "; }");
      const bool each = fields && fields_from(operation) == 0;
      body += concat("    const auto value", count + 1, " = ",
                     each ? concat("each_field(site, value", count, ", ", function, ")")
                          : concat(function, "(site, value", count, ")"),
                     ";\n");
      ++count;
    }
  }
  builder.define(
      concat("struct ", name, " {\n  template <class Operand>\n  __forceinline__ static ",
             "auto apply(const Arguments& arguments, const Site& site, ",
             "const Operand& value0) {\n", body, "    return value", count, ";\n  }\n};\n"));
}

std::vector<const Callback*> callbacks_of(std::span<const Chain> chains) {
  std::vector<const Callback*> callbacks;
  for (const Chain& chain : chains) {
    for (const StageOperation& operation : chain.work.operations) {
      if (const auto* callback = std::get_if<Callback>(&operation)) callbacks.push_back(callback);
    }
  }
  return callbacks;
}

}  // namespace

void define_operations(KernelBuilder& builder, const std::string& name,
                       std::span<const Chain> chains, const std::string& side) {
  define_chains(builder, name, chains, side, false);
}

void define_middle(KernelBuilder& builder, std::span<const Chain> chains) {
  define_chains(builder, "MiddleOperations", chains, "", true);
}

bool has_callback(std::span<const Chain> chains) { return !callbacks_of(chains).empty(); }

bool has_raw_callback(std::span<const Chain> chains) {
  return std::ranges::any_of(callbacks_of(chains), &Callback::raw);
}

std::size_t callback_shared_bytes(const Section& section) {
  std::size_t bytes = 0;
  for (const auto* chains : {&section.before, &section.after}) {
    for (const Callback* callback : callbacks_of(*chains)) {
      if (callback->raw) bytes = std::max(bytes, callback->shared_bytes);
    }
  }
  return round_up(static_cast<Index>(bytes), 16);
}

}  // namespace weft::detail
