#include "schedule/problem/problem.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/arithmetic.hpp"
#include "program/side.hpp"

namespace weft::detail {
namespace {

std::vector<Kind> resolve_kinds(std::vector<Kind> kinds, int dimensions, ElementType type) {
  if (kinds.empty()) kinds = {Kind::fft};
  if (kinds.size() == 1) {
    const bool halved = kinds[0] == Kind::rfft;
    kinds.assign(dimensions, halved ? Kind::fft : kinds[0]);
    if (halved) kinds.back() = Kind::rfft;
  }
  if (std::ssize(kinds) != dimensions) {
    refuse(kinds.size(), " kinds are given for ", dimensions, " axes");
  }
  for (const Kind kind : kinds) parse<Kind>(name_of(kind));
  const auto halved = std::count(kinds.begin(), kinds.end(), Kind::rfft);
  if (halved > 1) refuse("only one axis can be halved, but ", halved, " have the kind rfft");
  if (halved == 1 && is_complex(type)) refuse("the kind rfft needs real input, not ", type);
  const auto last_fourier = std::find(kinds.rbegin(), kinds.rend(), Kind::fft);
  if (halved == 0 && !is_complex(type) && last_fourier != kinds.rend()) *last_fourier = Kind::rfft;
  return kinds;
}

void check_count(const char* name, const Indices& values, int dimensions) {
  if (!values.empty() && values.size() != dimensions) {
    refuse("'", name, "' has ", values.size(), " values for ", dimensions, " axes");
  }
}

Axis make_axis(int number, Kind kind, const Indices& shape, const ProblemOptions& options) {
  const Index length = shape[number];
  if (length < 1) refuse("axis ", number, " of the shape ", shape, " has no points");
  if (kind == Kind::dct1 && length == 1) refuse("dct1 needs 2 points, but axis ", number, " has 1");
  const auto kept = [&](const char* name, const Indices& values) {
    const Index value = values.empty() ? length : values[number];
    if (value < 1 || value > length) {
      refuse("axis ", number, " of length ", length, " cannot have ", value, " ", name);
    }
    if (value != length && kind == Kind::none) {
      refuse("axis ", number, " is not transformed, so it cannot have fewer ", name);
    }
    return value;
  };
  const Axis axis{kind, length, kept("samples", options.samples), kept("modes", options.modes)};
  if (is_packed_fourier(kind) && (kind == Kind::hc2r ? axis.samples : axis.modes) != length) {
    refuse("axis ", number, " has the kind ", kind, ", whose low frequencies lie at both ends, so ",
           "it cannot have fewer ", kind == Kind::hc2r ? "samples" : "modes");
  }
  return axis;
}

Indices without_batch(const Indices& extents) { return {extents.begin() + 1, extents.end()}; }

void check_layouts(const Problem& problem) {
  const ProblemOptions& options = problem.options;
  check_placement(options.input, without_batch(problem.physical_extents()), options.origin,
                  "input");
  check_placement(options.output, without_batch(problem.spectral_extents()), options.origin,
                  "output");
  for (const Index axis : options.whole_axes) {
    if (axis < 0 || axis + 1 >= problem.dimensions())
      refuse("there is no axis ", axis, " to keep whole");
    if (problem.axes[axis + 1].kind != Kind::none) {
      refuse("axis ", axis, " is transformed, so it cannot be in whole_axes");
    }
  }
  if (options.output.box && options.output_layout == OutputLayout::like_input) {
    refuse("the output has a box, and is also asked to be like the input");
  }
  if (options.split_batch && (options.input.box || options.output.box || !options.grid.empty())) {
    refuse("split_batch gives each rank whole transforms, so it takes no grid and no boxes");
  }
  if (options.in_place && options.input.separate != options.output.separate) {
    refuse("in place, either both sides or neither are lists of separate arrays");
  }
  if (options.middle_ranks < 0) refuse("middle_ranks is negative");
}

void check_middle(const Middle& middle, const ProblemOptions& options) {
  if (middle.operations.empty()) refuse("a convolution needs at least one operation");
  if (options.direction) refuse("a convolution runs both directions, so it takes no `direction`");
  const bool spectral = middle.domain == Domain::spectral;
  const Operations& there = spectral ? options.forward : options.backward;
  const Operations& back = spectral ? options.backward : options.forward;
  if (!there.store.empty() || !back.load.empty()) {
    refuse("this convolution has no ",
           spectral ? "forward store or backward" : "backward store or forward",
           " load; list those operations in its middle");
  }
}

/// The factor of an unnormalised round trip.
Index round_trip_factor(const Axis& axis) {
  if (axis.kind == Kind::none) return 1;
  if (is_fourier(axis.kind) || is_packed_fourier(axis.kind)) return axis.length;
  if (axis.kind == Kind::dct1) return 2 * (axis.length - 1);
  return 2 * (axis.kind == Kind::dst1 ? axis.length + 1 : axis.length);
}

}  // namespace

ElementType Problem::spectral_type() const {
  return halved_axis() >= 0 ? complex_type(type) : type;
}

int Problem::halved_axis() const {
  for (int axis = 0; axis < dimensions(); ++axis) {
    if (axes[axis].kind == Kind::rfft) return axis;
  }
  return -1;
}

Indices Problem::physical_extents() const {
  Indices extents;
  for (const Axis& axis : axes) extents.push_back(axis.samples);
  return extents;
}

Indices Problem::spectral_extents() const {
  Indices extents;
  for (const Axis& axis : axes) extents.push_back(axis.spectral_extent());
  return extents;
}

Indices Problem::chain() const {
  Indices result;
  for (int axis = 1; axis < dimensions(); ++axis) {
    if (axis != halved_axis()) result.push_back(axis);
  }
  if (halved_axis() >= 0) result.push_back(halved_axis());
  return result;
}

Index Problem::batch_unit() const {
  Index unit = 1;
  for (const auto* list : {&options.forward.store, &options.backward.store}) {
    const auto* sum = list->empty() ? nullptr : std::get_if<SumBatch>(&list->back());
    if (sum != nullptr && sum->group > 0 && options.batch % sum->group == 0) {
      unit = std::lcm(unit, sum->group);
    }
  }
  if (shells && shells->cross) return options.batch;
  if (!middle) return unit;
  for (const Operation& operation : middle->operations) {
    if (std::holds_alternative<Formula>(operation) && !options.split_batch) return options.batch;
    const auto* callback = std::get_if<Callback>(&operation);
    if (callback != nullptr && callback->input_fields > 0) return options.batch;
  }
  return unit;
}

int Problem::line_axis() const {
  int axis = -1;
  if (!middle) return axis;
  for (const Operation& operation : middle->operations) {
    const auto* callback = std::get_if<Callback>(&operation);
    const auto* solve = std::get_if<Tridiagonal>(&operation);
    if (solve == nullptr && (callback == nullptr || !callback->line_axis)) continue;
    const int wanted = solve != nullptr ? solve->axis : *callback->line_axis;
    if (wanted < 0 || wanted + 1 >= dimensions())
      refuse("there is no axis ", wanted, " to take lines along");
    if (axis >= 0 && axis != wanted + 1)
      refuse("all operations must take lines along the same axis");
    axis = wanted + 1;
  }
  return axis;
}

Problem make_problem(const Indices& shape, ElementType type, const ProblemOptions& options,
                     const std::optional<Middle>& middle, const Indices& cartesian) {
  const int dimensions = shape.size();
  if (dimensions < 1 || dimensions > max_dimensions) {
    refuse("a shape has 1 to ", max_dimensions, " axes, not ", dimensions);
  }
  if (real_type(type) != ElementType::float32 && real_type(type) != ElementType::float64) {
    refuse("a transform computes in float32, float64, complex64 or complex128, not ", type);
  }
  if (options.batch < 1) refuse("the batch must be at least 1, not ", options.batch);
  parse<Norm>(name_of(options.norm));
  parse<SplitRule>(name_of(options.split_rule));
  if (options.direction) parse<Direction>(name_of(*options.direction));
  check_count("samples", options.samples, dimensions);
  check_count("modes", options.modes, dimensions);
  check_count("origin", options.origin, dimensions);
  Problem problem{
      {{Kind::none, options.batch, options.batch, options.batch}}, type, options, middle};
  const std::vector<Kind> kinds = resolve_kinds(options.kinds, dimensions, type);
  for (int axis = 0; axis < dimensions; ++axis) {
    problem.axes.push_back(make_axis(axis, kinds[axis], shape, options));
  }
  // This leaves room for the largest element, and for padding and two stages of workspace.
  if (checked_product(shape.product(), options.batch) > Index{1} << 56) {
    refuse("the shape ", shape, " with a batch of ", options.batch, " has more than 2^56 points");
  }
  ProblemOptions& resolved = problem.options;
  resolved.kinds = kinds;
  if (resolved.origin.empty()) resolved.origin = Indices::filled(dimensions, 0);
  if (resolved.grid.empty() && !resolved.split_batch && !resolved.input.box) {
    resolved.grid = cartesian;
  }
  check_layouts(problem);
  if (middle) check_middle(*middle, options);
  return problem;
}

Transform transform_of(const Problem& problem, int axis, Direction direction) {
  const Axis& along = problem.axes[axis];
  return {.axis = axis,
          .kind = along.kind,
          .direction = direction,
          .length = along.length,
          .samples = along.samples,
          .modes = along.modes,
          .orthogonal = problem.options.norm == Norm::ortho && !is_fourier(along.kind)};
}

double scale_of(const Problem& problem, Direction direction) {
  long double factor = 1;
  for (const Axis& axis : problem.axes) factor *= static_cast<long double>(round_trip_factor(axis));
  const Norm norm = problem.options.norm;
  if (norm == Norm::ortho) return static_cast<double>(1 / std::sqrt(factor));
  const bool scaled = norm == (direction == Direction::forward ? Norm::forward : Norm::backward);
  return scaled ? static_cast<double>(1 / factor) : 1;
}

Side side_of(const Problem& problem, bool physical, const Box& box, Element element) {
  const ProblemOptions& options = problem.options;
  const Indices extents = physical ? problem.physical_extents() : problem.spectral_extents();
  Side side{
      .element = element, .shape = {extents.begin() + 1, extents.end()}, .origin = options.origin};
  // Both sides are row-major unless the caller says otherwise.
  Placement placement = physical ? options.input : options.output;
  if (!physical && options.output_layout == OutputLayout::like_input && placement.order.empty() &&
      placement.strides.empty()) {
    placement.order = options.input.order;
  }
  Indices padded;
  const int halved = problem.halved_axis();
  if (physical && options.in_place && halved >= 0 && box.extent(halved) == extents[halved]) {
    const Indices own = box.extents();
    padded = {own.begin() + 1, own.end()};
    padded[halved - 1] = std::max(extents[halved], 2 * problem.axes[halved].spectral_extent());
  }
  place(side, placement, box, padded);
  return side;
}

}  // namespace weft::detail
