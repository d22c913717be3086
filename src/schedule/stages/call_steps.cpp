#include "schedule/stages/call_steps.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "schedule/problem/line_twiddles.hpp"
#include "schedule/stages/draft_builder.hpp"

namespace weft::detail {
namespace {

AxisSet whole_axes(const Problem& problem, const Indices& transformed) {
  AxisSet whole = set_of(transformed);
  if (problem.line_axis() >= 0) whole.set(problem.line_axis());
  if (problem.batch_unit() > 1 || problem.middle) whole.set(0);
  return whole;
}

/// Whether the side differs from what the FFT takes or gives at its first `positions`.
bool needs_twiddle(const ReducedSide& side, const Twiddle& twiddle, Index positions) {
  return !side.complex || twiddle.rotates() || side.limit - side.first < positions ||
         (side.edges[0] >= 0 && side.edge_weight != 1);
}

/// With input position j = j1 × columns + j2 and output position k = k2 × rows + k1, an FFT of
/// rows × columns points is a 2-D one whose first axis stores with twiddle factors. A convolution
/// with a chirp turns round on the second axis. The result arrives in `to`, in natural order.
void add_long_axis(DraftBuilder& builder, const Problem& problem, const Transform& transform,
                   const LongAxis& axis, const Distribution& to, int ranks) {
  const KindReduction reduction = reduce_kind(transform);
  const ReducedSide& in = reduction.in;
  const ReducedSide& out = reduction.out;
  const EndTwiddles twiddles = end_twiddles(reduction, axis.chirps);
  const ElementType complex = complex_type(problem.type);
  const ElementType real = real_type(complex);
  const bool splits_complex = is_complex(problem.type) && !in.complex;
  const Index batch = builder.extents()[0];
  const Indices full{splits_complex ? 2 * batch : batch, axis.rows, axis.columns};
  const Index length = axis.rows * axis.columns;

  const auto rows_along = [&](int along) { return Rows{full[3 - along], 3 - along}; };
  const auto whole_lines = [&](int along) { return among_workers(problem, 3 - along, ranks); };
  // Only a forward FFT skips the zeros of its input, and only a backward one the unused results.
  const auto fft = [&](int along, Direction direction, Index samples, bool twiddled) {
    return Transform{.axis = along,
                     .direction = direction,
                     .length = full[along],
                     .samples = samples,
                     .modes = full[along],
                     .twiddle_axis = twiddled ? 3 - along : -1,
                     .twiddle_length = twiddled ? length : 0};
  };
  const Direction first =
      axis.chirps || reduction.sign < 0 ? Direction::forward : Direction::backward;
  const Direction last = axis.chirps ? Direction::backward : first;
  const int last_axis = axis.chirps ? 1 : 2;

  const Index rows = first == Direction::forward ? ceil_div(in.count, axis.columns) : axis.rows;
  builder.fold({rows_along(1), in.segments, splits_complex}, whole_lines(1),
               {full[0], rows, axis.columns}, in.complex ? complex : real, set_of({0, 1}));
  if (needs_twiddle(in, twiddles.in, rows * axis.columns)) {
    builder.add(MultiplyTwiddle{twiddles.in, rows_along(1), in.complex ? complex : real, complex});
  }
  builder.add(fft(1, first, rows, true));
  builder.transpose(whole_lines(2), set_of({0, 2}));
  long double scale = reduction.scale;
  if (axis.chirps) {
    builder.add(fft(2, first, axis.columns, false));
    builder.add(MultiplyTwiddle{chirp_twiddle(reduction, length), rows_along(2), complex, complex});
    builder.add(fft(2, last, axis.columns, true));
    builder.transpose(whole_lines(1), set_of({0, 1}));
    scale *= std::sqrt(static_cast<long double>(reduction.period)) / length;
  }
  const Rows result = rows_along(last_axis);
  const bool prunes = last == Direction::backward;
  Transform closing =
      fft(last_axis, last, prunes ? ceil_div(out.count, result.length) : full[last_axis], false);
  closing.scale = static_cast<double>(scale);
  builder.add(closing);
  if (needs_twiddle(out, twiddles.out, out.count)) {
    builder.add(MultiplyTwiddle{twiddles.out, result, complex, out.complex ? complex : real});
  }
  builder.unfold(
      {result, out.segments, splits_complex}, to, {batch, out.count},
      transform.direction == Direction::forward ? problem.spectral_type() : problem.type);
}

/// Whom this rank meets between two neighbouring phases, if only a search could tell.
std::optional<Neighbours> known_neighbours(const Problem& problem, const Phase& from,
                                           const Phase& to, Direction direction, Index batch) {
  const bool forward = direction == Direction::forward;
  std::optional<Neighbours> known = (forward ? to : from).neighbours;
  if (!known) return known;
  if (!forward) std::swap(known->targets, known->sources);
  if (batch == problem.options.batch) return known;
  for (auto* list : {&known->targets, &known->sources}) {
    for (Neighbour& neighbour : *list) neighbour.box.upper[0] = batch;
  }
  return known;
}

/// From one end of the decomposition, where the builder is, to the other.
void add_transforms(DraftBuilder& builder, const Problem& problem, const std::vector<Phase>& phases,
                    Direction direction, int ranks) {
  const bool forward = direction == Direction::forward;
  const auto nth = [&](std::size_t n) -> const Phase& {
    return phases[forward ? n : phases.size() - 1 - n];
  };
  int remaining = 0;
  for (const Phase& phase : phases) remaining += phase.axes.size();
  const auto transform_along = [&](Index axis) {
    Transform transform = transform_of(problem, static_cast<int>(axis), direction);
    if (--remaining == 0) transform.scale = scale_of(problem, direction);
    return transform;
  };
  for (std::size_t n = 0; n < phases.size(); ++n) {
    const Phase& phase = nth(n);
    if (phase.long_axis) {
      add_long_axis(builder, problem, transform_along(1), *phase.long_axis, nth(++n).distribution,
                    ranks);
      continue;
    }
    if (n > 0) {
      builder.transpose(
          phase.distribution, whole_axes(problem, phase.axes),
          known_neighbours(problem, nth(n - 1), phase, direction, builder.extents()[0]));
    }
    Indices axes = phase.axes;
    if (!forward) std::reverse(axes.begin(), axes.end());
    for (const Index axis : axes) builder.add(transform_along(axis));
  }
}

}  // namespace

CallDraft draft_call(const Problem& problem, const Decomposition& decomposition,
                     Direction direction, const Platform& platform) {
  const std::vector<Phase>& phases = decomposition.phases;
  bool physical = direction == Direction::forward;
  const auto checked = [&](const std::vector<Operation>& list, Position position, Index batch) {
    return check_operations(problem, list, {position, physical, batch, platform.device});
  };
  const auto operations = [&]() -> const Operations& {
    return direction == Direction::forward ? problem.options.forward : problem.options.backward;
  };

  const Phase& start = physical ? phases.front() : phases.back();
  const CheckedOperations load = checked(operations().load, Position::load, problem.options.batch);
  DraftBuilder builder(problem, platform, start.distribution,
                       physical ? problem.physical_extents() : problem.spectral_extents(),
                       load.input, whole_axes(problem, start.axes));
  const Side source = side_of(problem, physical, builder.box(), load);
  builder.add(load, source.layout);
  add_transforms(builder, problem, phases, direction, platform.ranks);
  physical = !physical;
  if (problem.middle) {
    builder.add(checked(problem.middle->operations, Position::middle, builder.extents()[0]),
                middle_layout(problem, decomposition, platform.rank));
    direction = physical ? Direction::forward : Direction::backward;
    add_transforms(builder, problem, phases, direction, platform.ranks);
    physical = !physical;
  }
  const CheckedOperations store =
      checked(operations().store, Position::store, builder.extents()[0]);
  const Side target = side_of(problem, physical, builder.box_after(store), store);
  builder.add(store, target.layout);
  return std::move(builder).finish(source, target);
}

}  // namespace weft::detail
