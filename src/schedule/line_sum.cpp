#include "schedule/line_sum.hpp"

#include <numbers>
#include <utility>

namespace weft::detail {
namespace {

LineEnd plain_end(ElementType type, Index count, Index quarters = 0) {
  return {type, count, {{0, count, 0, 1}}, quarters, 0, count};
}

/// The points 2j + 1 of the kinds II to IV. Those with an odd j count as their mirror images, which
/// makes them all 4t + 1 for consecutive t, and halves the period.
LineEnd interleaved_end(ElementType type, Index count, bool sine) {
  const Index odd = count / 2;
  LineEnd end = plain_end(type, count, 1 - 4 * odd);
  end.stretches = {{0, odd, 2 * odd - 1, -2}, {odd, count - odd, 0, 2}};
  end.negated = sine ? odd : 0;
  return end;
}

LineSum fourier_sum(const Problem& problem) {
  const Axis& axis = problem.axes[1];
  LineSum sum{plain_end(problem.type, axis.samples),
              plain_end(problem.spectral_type(), axis.spectral_extent()), axis.length};
  LineEnd& modes = sum.out;
  const bool shortened = axis.modes < axis.length;
  const Index unpartnered = shortened && axis.modes % 2 == 0 ? 1 : 0;
  if (axis.kind == Kind::rfft) {
    modes.limit -= unpartnered;
    modes.edges = {0, axis.length % 2 == 0 ? axis.length / 2 : -1};
  } else if (shortened) {
    const Index negative = axis.modes / 2;
    const Index others = axis.modes - negative;
    modes.stretches = {{0, negative, others, 1}, {negative, others, 0, 1}};
    modes.quarters = -4 * negative;
    modes.first = unpartnered;
  }
  return sum;
}

LineSum trigonometric_sum(const Problem& problem) {
  const Axis& axis = problem.axes[1];
  const ElementType real = real_type(problem.type);
  const bool sine = axis.kind >= Kind::dst1;
  const int type =
      1 + static_cast<int>(axis.kind) - static_cast<int>(sine ? Kind::dst1 : Kind::dct1);
  const Index last = axis.length - 1;
  const auto whole_steps = [&](Index count) {
    LineEnd end = plain_end(real, count, sine ? 4 : 0);
    if (type != 1) end.edges[0] = sine ? last : 0;
    if (type == 1 && !sine) end.edges = {0, last};
    return end;
  };
  const auto odd_steps = [&](Index count) { return interleaved_end(real, count, sine); };
  return {.in = type == 1 || type == 3 ? whole_steps(axis.samples) : odd_steps(axis.samples),
          .out = type <= 2   ? whole_steps(axis.modes)
                 : type == 3 ? odd_steps(axis.modes)
                             : plain_end(real, axis.modes, 2),
          .period = type == 1 ? 2 * (sine ? axis.length + 1 : last) : axis.length,
          .sine = sine};
}

}  // namespace

LineSum line_sum(const Problem& problem, Direction direction) {
  const Kind kind = problem.axes[1].kind;
  const bool fourier = kind == Kind::fft || kind == Kind::rfft;
  LineSum sum = fourier ? fourier_sum(problem) : trigonometric_sum(problem);
  if (direction == Direction::backward) {
    std::swap(sum.in, sum.out);
    if (fourier) sum.sign = 1;
  }
  // A real result also takes the mirror image of each term, except at the edges.
  sum.scale = scale_of(problem, direction) * (is_complex(sum.out.type) ? 1 : 2);
  sum.in.edge_weight = 0.5;
  if (!fourier && problem.options.norm == Norm::ortho) {
    sum.in.edge_weight = sum.out.edge_weight = std::numbers::sqrt2 / 2;
  }
  return sum;
}

}  // namespace weft::detail
