#include "schedule/problem/shells.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/arithmetic.hpp"
#include "formula/numbers.hpp"
#include "program/shell_tables.hpp"
#include "schedule/problem/wavenumbers.hpp"

namespace weft::detail {
namespace {

constexpr double two_pi = 2 * std::numbers::pi;
/// A mode this near to an edge lies on it, so that rounding never decides its shell.
constexpr double on_edge = 1e-12;
/// No rank should keep a list of a longer axis, of which it holds only a part.
constexpr Index longest_table = Index{1} << 16;

double square(double value) { return value * value; }

/// The wavenumber of one period, or 0 along an axis that is only summed over.
double unit_of(const Problem& problem, const Shells& shells, int axis) {
  return problem.axes[axis].kind == Kind::none ? 0 : two_pi / shells.lengths[axis - 1];
}

double largest_wavenumber(const Problem& problem, const Shells& shells) {
  double sum = 0;
  for (int number = 1; number < problem.dimensions(); ++number) {
    const Axis& axis = problem.axes[number];
    const Index extent = axis.spectral_extent();
    sum += square(unit_of(problem, shells, number)) *
           std::max(square(periods_of(axis, extent / 2)), square(periods_of(axis, extent - 1)));
  }
  return std::sqrt(sum);
}

std::vector<double> default_edges(const Problem& problem, const Shells& shells) {
  double width = 0;
  for (int axis = 1; axis < problem.dimensions(); ++axis) {
    width = std::max(width, unit_of(problem, shells, axis));
  }
  if (width == 0) refuse("a power spectrum needs a transformed axis");
  const double count = std::floor(largest_wavenumber(problem, shells) / width + 0.5 + 1e-6) + 1;
  if (count > Shells::most_sums) {
    refuse("the default would be more than ", Shells::most_sums, " shells; give their edges");
  }
  std::vector<double> edges{0};
  for (int shell = 0; shell < count; ++shell) edges.push_back((shell + 0.5) * width);
  return edges;
}

/// The least |k|² of each shell, and the first that lies beyond the last one.
std::vector<double> thresholds_of(const std::vector<double>& edges) {
  std::vector<double> thresholds;
  thresholds.reserve(edges.size());
  for (const double edge : edges) thresholds.push_back(edge * std::abs(edge) * (1 - 2 * on_edge));
  thresholds.back() = square(edges.back()) * (1 + 2 * on_edge);
  return thresholds;
}

/// The width of the shells, if all have the same. The first may be narrower.
std::optional<double> common_width(const std::vector<double>& edges) {
  const auto count = std::ssize(edges) - 1;
  if (count < 2) return std::nullopt;
  const double width = (edges.back() - edges[1]) / static_cast<double>(count - 1);
  for (Index number = 1; number <= count; ++number) {
    const double even = edges[1] + static_cast<double>(number - 1) * width;
    if (edges[number] <= 0 || !(std::abs(edges[number] - even) <= 0.1 * on_edge * even)) {
      return std::nullopt;
    }
  }
  if (edges[1] - edges[0] > width * (1 + on_edge)) return std::nullopt;
  return width;
}

/// `powers(builder)` gives the unweighted terms of an element.
template <class Powers>
std::shared_ptr<const Expression> terms_of(const Problem& problem, const Shells& shells,
                                           const Powers& powers) {
  const std::vector<double>& edges = shells.edges;
  std::vector<double> thresholds = thresholds_of(edges);
  const std::optional<double> width = common_width(edges);
  // With even shells, |k| is measured in their width, and a little long.
  const double scale = width ? (1 + on_edge) / *width : 1;
  Builder builder;
  Term squared = 0;
  Term weight = 1;
  for (int axis = 1; axis < problem.dimensions(); ++axis) {
    const Term index = builder.index(axis);
    const Term k = periods_at(problem.axes[axis], index) * (unit_of(problem, shells, axis) * scale);
    squared = squared + k * k;
    weight = weight * weight_at(problem.axes[axis], index);
  }
  Term shell = width ? apply(Op::floor, apply(Op::sqrt, squared) + (1 - edges[1] / *width))
                     : apply(Op::search, squared);
  Term inside = 1;
  if (edges[0] > 0) inside = apply(Op::less_equal, thresholds[0] * square(scale), squared);
  if (largest_wavenumber(problem, shells) > edges.back() * (1 - 4 * on_edge)) {
    inside = inside * less(squared, thresholds.back() * square(scale));
    shell = apply(Op::minimum, shell, static_cast<double>(edges.size() - 2));
  }
  if (width && edges[1] > *width * (1 - on_edge)) shell = apply(Op::maximum, shell, 0);
  std::vector<Term> results{shell};
  for (const Term& power : powers(builder)) results.push_back(select(inside, power * weight, 0));
  Expression expression = builder.finish(results, ElementType::float64);
  thresholds.pop_back();
  if (!width) expression.table = std::move(thresholds);
  return std::make_shared<Expression>(std::move(expression));
}

std::shared_ptr<const ShellTables> tables_of(const Problem& problem, const Shells& shells) {
  if (std::ranges::max(problem.spectral_extents()) > longest_table) return nullptr;
  ShellTables tables{{{}}, {{}}, thresholds_of(shells.edges)};
  for (int number = 1; number < problem.dimensions(); ++number) {
    const Axis& axis = problem.axes[number];
    const double unit = unit_of(problem, shells, number);
    std::vector<double>& squares = tables.squares.emplace_back();
    std::vector<double>& weights = tables.weights.emplace_back();
    for (Index index = 0; index < axis.spectral_extent(); ++index) {
      squares.push_back(square(unit * periods_of(axis, index)));
      weights.push_back(weight_of(axis, index));
    }
  }
  return std::make_shared<ShellTables>(std::move(tables));
}

/// A value of k² along one axis, and the modes that have it.
using Modes = std::vector<std::pair<double, Index>>;

Modes modes_along(const Axis& axis, double unit) {
  Modes modes;
  for (Index index = 0; index < axis.spectral_extent(); ++index) {
    modes.emplace_back(square(unit * periods_of(axis, index)), weight_of(axis, index));
  }
  std::ranges::sort(modes);
  Modes distinct;
  for (const auto& [squared, count] : modes) {
    if (distinct.empty() || distinct.back().first != squared) distinct.emplace_back(squared, 0);
    distinct.back().second += count;
  }
  return distinct;
}

struct Counter {
  std::vector<Modes> axes;
  std::vector<double> thresholds;
  int part;
  int parts;
  ShellCensus census{};
  Index lines = 0;

  void count(std::size_t axis, double base, Index copies) {
    if (axis + 1 < axes.size()) {
      for (const auto& [squared, modes] : axes[axis])
        count(axis + 1, base + squared, copies * modes);
      return;
    }
    if (lines++ % parts != part) return;
    auto above = std::ranges::upper_bound(thresholds, base);
    for (const auto& [squared, modes] : axes[axis]) {
      while (above != thresholds.end() && *above <= base + squared) ++above;
      if (above == thresholds.end()) return;
      if (above == thresholds.begin()) continue;
      const auto shell = above - thresholds.begin() - 1;
      census.counts[shell] += copies * modes;
      census.wavenumbers[shell] += static_cast<double>(copies * modes) * std::sqrt(base + squared);
    }
  }
};

}  // namespace

void add_shells(Problem& problem, Shells shells) {
  const ProblemOptions& options = problem.options;
  const auto axes = static_cast<std::size_t>(problem.dimensions() - 1);
  if (options.direction == Direction::backward) refuse("a power spectrum only runs forward");
  if (options.in_place) refuse("a power spectrum has no output array, so it is not in place");
  if (is_centred(problem)) refuse("a power spectrum cannot follow 'centre', which moves the modes");
  for (const Kind kind : options.kinds) {
    if (kind == Kind::r2hc || kind == Kind::hc2r) refuse("a power spectrum takes rfft, not ", kind);
  }
  std::vector<double>& lengths = shells.lengths;
  if (lengths.size() <= 1) lengths.assign(axes, lengths.empty() ? two_pi : double{lengths[0]});
  if (lengths.size() != axes) refuse(lengths.size(), " box lengths are given for ", axes, " axes");
  for (const double length : lengths) {
    if (!(length > 1e-100 && length < 1e100)) refuse("a box length must be positive and finite");
  }
  if (shells.edges.empty()) shells.edges = default_edges(problem, shells);
  const std::vector<double>& edges = shells.edges;
  const auto out_of_order = [](double a, double b) { return !(a < b); };
  if (edges.size() < 2 || std::ranges::adjacent_find(edges, out_of_order) != edges.end() ||
      !(edges.back() > 0)) {
    refuse("shells need two or more edges, in ascending order and the last one positive");
  }
  if (shells.cross && (options.batch > Shells::most_cross_fields || options.split_batch)) {
    refuse("cross power takes a batch of at most ", Shells::most_cross_fields,
           " that is not split");
  }
  problem.shells = shells;
  if (rows_of_sums(problem) > Shells::most_sums / (std::ssize(edges) - 1)) {
    refuse(rows_of_sums(problem), " spectra of ", edges.size() - 1, " shells are more than ",
           Shells::most_sums, " sums");
  }
}

Index rows_of_sums(const Problem& problem) {
  const Index batch = problem.options.batch;
  return problem.shells.value().cross ? batch * (batch + 1) / 2 : batch;
}

SumShells sum_shells(const Problem& problem, ElementType type) {
  const Shells& shells = problem.shells.value();
  const int fields = shells.cross ? static_cast<int>(problem.options.batch) : 1;
  SumShells sum{.terms = {.output = type}, .shells = std::ssize(shells.edges) - 1};
  sum.terms.expression = terms_of(problem, shells, [&](Builder& builder) {
    std::vector<Term> products;
    for (int first = 0; first < fields; ++first) {
      for (int second = first; second < fields; ++second) {
        const Number a = Number::read(builder, Op::input, first, type);
        const Number b = Number::read(builder, Op::input, second, type);
        products.push_back(a.re * b.re + a.im * b.im);
      }
    }
    return products;
  });
  if (fields > 1) {
    sum.terms.input_fields = sum.terms.output_fields = fields;
  } else {
    sum.tables = tables_of(problem, shells);
    sum.terms_of_power = terms_of(problem, shells, [&](Builder& builder) {
      return std::vector{Number::read(builder, Op::input, 0, real_type(type)).re};
    });
  }
  return sum;
}

ShellCensus count_modes(const Problem& problem, int part, int parts) {
  const Shells& shells = problem.shells.value();
  Counter counter{{}, thresholds_of(shells.edges), part, parts};
  counter.census.counts.resize(shells.edges.size() - 1);
  counter.census.wavenumbers.resize(shells.edges.size() - 1);
  // The ranks share the indices of a very long axis.
  const auto longest =
      std::ranges::max_element(problem.axes.begin() + 1, problem.axes.end(), {}, &Axis::length);
  const Index extent = longest->spectral_extent();
  const int shared = extent > longest_table ? static_cast<int>(longest - problem.axes.begin()) : 0;
  counter.axes.push_back({{0, 1}});
  for (int axis = 1; axis < problem.dimensions(); ++axis) {
    if (axis == shared) continue;
    counter.axes.push_back(modes_along(problem.axes[axis], unit_of(problem, shells, axis)));
  }
  if (shared == 0) {
    counter.count(0, 0, 1);
    return std::move(counter.census);
  }
  counter.part = 0;
  counter.parts = 1;
  const double unit = unit_of(problem, shells, shared);
  for (Index i = share_start(extent, parts, part); i < share_start(extent, parts, part + 1); ++i) {
    counter.count(0, square(unit * periods_of(*longest, i)), weight_of(*longest, i));
  }
  return std::move(counter.census);
}

}  // namespace weft::detail
