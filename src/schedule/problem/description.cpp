#include "schedule/problem/description.hpp"

#include <array>

#include "base/fail.hpp"
#include "base/hash.hpp"
#include "schedule/problem/formulas.hpp"

namespace weft::detail {
namespace {

/// The names of the operations, with what changes the schedule.
std::string describe(const std::vector<Operation>& operations) {
  std::string text;
  for (const Operation& operation : operations) {
    text += concat(text.empty() ? "" : ", ", operation_name(operation));
    if (const auto* sum = std::get_if<SumBatch>(&operation)) text += concat(" of ", sum->group);
    if (const auto* convert = std::get_if<Convert>(&operation)) text += concat(" ", convert->from);
    if (const auto* solve = std::get_if<Tridiagonal>(&operation)) {
      text += concat(" along axis ", solve->axis);
    }
    if (const Formula* formula = formula_in(operation)) {
      text += concat(" #", stable_hash(formula->text) % 1000000000);
    }
    const auto* callback = std::get_if<Callback>(&operation);
    if (callback == nullptr) continue;
    if (callback->input_fields != 0) {
      text += concat(" from ", callback->input_fields, " fields to ", callback->output_fields);
    }
    if (callback->line_axis) text += concat(" along axis ", *callback->line_axis);
  }
  return text;
}

}  // namespace

const char* operation_name(const Operation& operation) {
  constexpr std::array names{
      "callback", "convert",           "scale",     "multiply", "multiply_axis",
      "centre",   "squared_magnitude", "sum_batch", "formula",  "tridiagonal"};
  static_assert(names.size() == std::variant_size_v<Operation>);
  return names[operation.index()];
}

std::string describe(const Problem& problem) {
  const ProblemOptions& options = problem.options;
  Indices shape;
  std::string kinds;
  for (int axis = 1; axis < problem.dimensions(); ++axis) {
    shape.push_back(problem.axes[axis].length);
    kinds += concat(axis > 1 ? "," : "", problem.axes[axis].kind);
  }
  std::string text = concat("shape: ", shape, "; type: ", problem.type, "; kinds: ", kinds,
                            "; norm: ", options.norm, "; batch: ", options.batch);
  const auto add = [&](bool present, const char* name, const auto& value) {
    if (present) text += concat("; ", name, ": ", value);
  };
  add(!options.samples.empty() && options.samples != shape, "samples", options.samples);
  add(!options.modes.empty() && options.modes != shape, "modes", options.modes);
  add(options.origin != Indices::filled(shape.size(), 0), "origin", to_string(options.origin, ","));
  add(options.split_batch, "batch split", "yes");
  add(options.input.box.has_value(), "input boxes", "given");
  add(options.output.box.has_value(), "output boxes", "given");
  add(options.output_layout == OutputLayout::like_input, "output", "like the input");
  add(!options.grid.empty(), "grid", options.grid);
  add(options.split_rule != SplitRule::balanced, "split rule", options.split_rule);
  add(!options.whole_axes.empty(), "whole axes", to_string(options.whole_axes, ","));
  add(!options.first_slab, "first slab", "no");
  add(!options.last_slab, "last slab", "no");
  add(options.middle_ranks > 0, "middle ranks", options.middle_ranks);
  add(!options.forward.load.empty(), "forward load", describe(options.forward.load));
  add(!options.forward.store.empty(), "forward store", describe(options.forward.store));
  add(!options.backward.load.empty(), "backward load", describe(options.backward.load));
  add(!options.backward.store.empty(), "backward store", describe(options.backward.store));
  add(options.direction.has_value(), "direction", options.direction.value_or(Direction::forward));
  add(options.overwrite_source, "overwrite source", "yes");
  if (problem.middle) {
    const bool spectral = problem.middle->domain == Domain::spectral;
    add(true, spectral ? "spectral middle" : "physical middle",
        describe(problem.middle->operations));
  }
  if (const auto& shells = problem.shells) {
    const auto hash = [](const std::vector<double>& values) {
      const auto* bytes = reinterpret_cast<const char*>(values.data());
      return stable_hash({bytes, values.size() * sizeof(double)}) % 1000000000;
    };
    text += concat("; shells: ", shells->edges.size() - 1, " #", hash(shells->edges),
                   "; box lengths: #", hash(shells->lengths));
    add(shells->cross, "cross power", "yes");
  }
  return text;
}

}  // namespace weft::detail
