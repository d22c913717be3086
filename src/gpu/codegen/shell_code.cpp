#include "gpu/codegen/shell_code.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/arithmetic.hpp"
#include "gpu/codegen/formula_code.hpp"
#include "gpu/codegen/kernels.hpp"
#include "gpu/codegen/side_code.hpp"
#include "program/shell_tables.hpp"

namespace weft::detail {
namespace {

constexpr int threads = 256;

/// The values of |k| along an axis: `steps` of them, `unit` apart, from `start` units on.
struct Ladder {
  explicit Ladder(const std::vector<double>& squares)
      : wraps(squares.size() > 2 && squares[1] == squares.back()),
        steps(wraps ? std::ssize(squares) / 2 + 1 : std::ssize(squares)),
        unit((std::sqrt(squares[steps - 1]) - std::sqrt(squares[0])) /
             static_cast<double>(steps - 1)),
        start(std::round(2 * std::sqrt(squares[0]) / unit) / 2) {}

  /// Reals from the powers of one line to the next, which then starts in another bank.
  Index pitch() const { return (steps | 1) * (wraps ? 2 : 1); }

  bool wraps;
  Index steps;
  double unit;
  double start;
};

std::string members_of(const ShellShape& shape) {
  return constant("shells", shape.shells) + constant("rows", shape.rows) +
         constant("width", shape.width) + constant("windows", shape.windows) +
         constant("blocks", shape.blocks);
}

KernelSpec shell_spec(KernelBuilder& builder, const ShellShape& shape, const Section& section,
                      const char* function, const std::string& members) {
  define_source(builder, section);
  define_destination(builder, section);
  builder.define(concat("struct Shape {\n", members, members_of(shape),
                        alias("Source", "SourceSide"), alias("Destination", "DestinationSide"),
                        constant("threads", threads), "};\n"));
  return builder.finish("shells.cuh", concat(function, "<Shape>(arguments)"),
                        section.source.box.extents());
}

}  // namespace

std::optional<ShellTile> choose_shell_tile(const SumShells& sum, const Section& section,
                                           const GpuProperties& gpu, int variant) {
  const Box& box = section.destination.box;
  const int axis = section.axis();
  const std::vector<int> axes = section.source.fastest_first();
  if (!sum.tables || box.extent(axis) < 2 || fastest_axis(axes, box.extents()) == 0) {
    return std::nullopt;
  }
  const Ladder ladder(sum.tables->squares[axis]);
  std::optional<TileShape> tile = choose_tile(section, gpu, variant);
  // In units of this axis, all wavenumbers must have a square.
  if (!tile || !(ladder.unit > 1e-30 && ladder.unit < 1e30)) return std::nullopt;
  // No tile reaches into the next batch entry.
  Indices extents = box.extents();
  extents[0] = extents[axis] = 1;
  const Walk entry = make_walk(extents, axes);
  const ShellShape sums{
      .shells = sum.shells, .rows = box.extent(0), .blocks = ceil_div(entry.count, tile->lines)};
  tile->walk = {concat("GroupedWalk<", sums.blocks, ", ", entry.type, ", ",
                       walk_of({{0, sums.rows}}).type, ">"),
                sums.rows * sums.blocks * tile->lines};
  const auto real_bytes = static_cast<Index>(size_of(section.precision));
  tile->shared_bytes = std::max(
      tile->shared_bytes, tile->lines * (Index{2 * sizeof(double)} + ladder.pitch() * real_bytes));
  if (4 * sums.partial_sums() > box.count() ||
      tile->shared_bytes > static_cast<Index>(gpu.shared_bytes_per_block)) {
    return std::nullopt;
  }
  return ShellTile{*tile, sums};
}

KernelSpec shell_tile_kernel(const SumShells& sum, const Section& section, const ShellTile& shape,
                             const End& partials) {
  const ShellTables& tables = *sum.tables;
  const Box& box = section.destination.box;
  const Ladder ladder(tables.squares[section.axis()]);
  KernelBuilder builder = builder_of_tile(section, shape.tile);
  builder.spec().description += ", that sums into shells";
  const auto add_table = [&](std::span<const double> values, double unit) {
    std::vector<double> table(values.begin(), values.end());
    for (double& value : table) value /= unit * unit;
    return builder.add_table(std::as_bytes(std::span(table)));
  };
  Indices squares{-1};
  Indices weights{-1};
  for (int axis = 1; axis < box.dimensions(); ++axis) {
    const auto in_box = [&](std::span<const double> values) {
      return values.subspan(box.lower[axis], box.extent(axis));
    };
    const bool plain = std::ranges::max(tables.weights[axis]) == 1;
    squares.push_back(
        axis == section.axis() ? -1 : add_table(in_box(tables.squares[axis]), ladder.unit));
    weights.push_back(plain ? -1 : add_table(in_box(tables.weights[axis]), 1));
  }
  builder.define(concat("struct Shape {\n", members_of(shape.sums),
                        alias("Squares", list_type(squares)), alias("Weights", list_type(weights)),
                        constant("wraps", ladder.wraps, "bool"), constant("steps", ladder.steps),
                        constant("pitch", ladder.pitch()),
                        constant("team", std::gcd(shape.tile.lines, shape.tile.lines < 32 ? 4 : 8)),

                        "  static constexpr double start = ", ladder.start, ";\n"));
  builder.define(constant("thresholds", add_table(tables.thresholds, ladder.unit)));
  builder.define(constant("partials", bind_scratch(builder, partials)) + "};\n");
  return builder.finish("shells.cuh", "ShellTile<only::Shape, Shape>{arguments}.run()",
                        section.source.box.extents(), shape.tile.resident_blocks);
}

ShellShape shell_shape(const SumShells& sum, const Box& box) {
  ShellShape shape{sum.shells};
  shape.rows = sum.terms_of_power ? box.extent(0) : std::ssize(sum.terms.expression->results) - 1;
  shape.width = std::min<Index>(sum.shells, 512);
  shape.windows = ceil_div(sum.shells, shape.width);
  shape.blocks = std::min(ceil_div(box.count() / box.extent(0), 4 * threads),
                          ceil_div(1024, shape.rows * shape.windows));
  return shape;
}

KernelSpec shell_kernel(const SumShells& sum, const End& elements, const End& partials) {
  const ShellShape shape = shell_shape(sum, elements.box);
  const Section section{real_type(elements.element.type), elements, partials};
  KernelBuilder builder(section.precision);
  Evaluate terms = sum.terms;
  terms.output = ElementType::float64;
  terms.input_fields = sum.terms_of_power ? 1 : terms.input_fields;
  if (sum.terms_of_power) terms.expression = sum.terms_of_power;
  const std::string function = define_formula(builder, terms, elements.box, elements.box.lower);
  Indices extents = elements.box.extents();
  extents[0] = 1;
  const Walk walk = make_walk(extents, elements.fastest_first());
  builder.spec().launch = {shape.rows * shape.windows * shape.blocks, threads};
  builder.spec().description = "a sum into shells";
  return shell_spec(
      builder, shape, section, "sum_shells",
      concat(alias("Order", walk.type), constant("points", walk.count, "Index"),
             constant("fields", terms.input_fields),
             "  template <class Values>\n  __forceinline__ static auto terms(const Arguments& "
             "arguments, const Site& site, const Values& values) { return ",
             function, "(arguments, site, values); }\n"));
}

KernelSpec shell_total_kernel(const ShellShape& shape, const Box& box, const End& partials) {
  End totals = partials;
  totals.pieces.front().space = Space::output;
  totals.pieces.front().offset = box.lower[0] * shape.shells * Index{sizeof(double)};
  KernelBuilder builder(ElementType::float64);
  builder.spec().launch = {shape.rows * shape.shells, threads};
  builder.spec().description = "a total of each shell";
  builder.spec().sweeps = 0;
  return shell_spec(builder, shape, {ElementType::float64, partials, totals}, "total_shells", "");
}

}  // namespace weft::detail
