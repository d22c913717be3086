#include "program/kind_reduction.hpp"

#include <numbers>
#include <utility>

namespace weft::detail {
namespace {

ReducedSide plain_side(bool complex, Index count, Index quarters = 0) {
  return {complex, count, {{0, count, 0, 1}}, quarters, 0, count};
}

/// The points 2j + 1 of the kinds II to IV. Those with an odd j count as their mirror images, which
/// makes them all 4t + 1 for consecutive t, and halves the period.
ReducedSide interleaved_side(Index count, bool sine) {
  const Index odd = count / 2;
  ReducedSide side = plain_side(false, count, 1 - 4 * odd);
  side.segments = {{0, odd, 2 * odd - 1, -2}, {odd, count - odd, 0, 2}};
  side.negated = sine ? odd : 0;
  return side;
}

KindReduction fourier_sum(const Transform& axis) {
  KindReduction sum{plain_side(axis.kind == Kind::fft, axis.samples),
                    plain_side(true, spectral_extent(axis.kind, axis.modes)), axis.length};
  ReducedSide& modes = sum.out;
  const bool shortened = axis.modes < axis.length;
  const Index unpartnered = shortened && axis.modes % 2 == 0 ? 1 : 0;
  if (axis.kind == Kind::rfft) {
    modes.limit -= unpartnered;
    modes.edges = {0, axis.length % 2 == 0 ? axis.length / 2 : -1};
  } else if (shortened) {
    const Index negative = axis.modes / 2;
    const Index others = axis.modes - negative;
    modes.segments = {{0, negative, others, 1}, {negative, others, 0, 1}};
    modes.quarters = -4 * negative;
    modes.first = unpartnered;
  }
  return sum;
}

KindReduction trigonometric_sum(const Transform& axis) {
  const bool sine = axis.kind >= Kind::dst1;
  const int type =
      1 + static_cast<int>(axis.kind) - static_cast<int>(sine ? Kind::dst1 : Kind::dct1);
  const Index last = axis.length - 1;
  const auto whole_steps = [&](Index count) {
    ReducedSide side = plain_side(false, count, sine ? 4 : 0);
    if (type != 1) side.edges[0] = sine ? last : 0;
    if (type == 1 && !sine) side.edges = {0, last};
    return side;
  };
  const auto odd_steps = [&](Index count) { return interleaved_side(count, sine); };
  return {.in = type == 1 || type == 3 ? whole_steps(axis.samples) : odd_steps(axis.samples),
          .out = type <= 2   ? whole_steps(axis.modes)
                 : type == 3 ? odd_steps(axis.modes)
                             : plain_side(false, axis.modes, 2),
          .period = type == 1 ? 2 * (sine ? axis.length + 1 : last) : axis.length,
          .sine = sine};
}

KindReduction packed_fourier_sum(const Transform& axis) {
  const Index n = axis.length;
  KindReduction sum{.in = plain_side(false, axis.samples),
                    .out = plain_side(false, axis.modes),
                    .period = n,
                    .scale = std::numbers::sqrt2 / 2,
                    .hartley = axis.kind == Kind::dht};
  if (sum.hartley) return sum;
  ReducedSide& packed = axis.kind == Kind::r2hc ? sum.out : sum.in;
  packed.half_complex = true;
  packed.edges = {0, n % 2 == 0 ? n / 2 : -1};
  // A half-complex result holds each mode once, without its mirror image.
  const bool packs = (axis.kind == Kind::r2hc) == (axis.direction == Direction::forward);
  if (!axis.orthogonal) sum.scale = packs ? 0.5 : 1;
  return sum;
}

}  // namespace

KindReduction reduce_kind(const Transform& transform) {
  const bool fourier = is_fourier(transform.kind);
  KindReduction sum = fourier                             ? fourier_sum(transform)
                      : is_packed_fourier(transform.kind) ? packed_fourier_sum(transform)
                                                          : trigonometric_sum(transform);
  if (transform.direction == Direction::backward) {
    std::swap(sum.in, sum.out);
    if (fourier) sum.sign = 1;
  }
  // A real result also takes the mirror image of each term, except at the edges.
  sum.scale *= transform.scale * (sum.out.complex ? 1 : 2);
  sum.in.edge_weight = 0.5;
  if (transform.orthogonal) sum.in.edge_weight = sum.out.edge_weight = std::numbers::sqrt2 / 2;
  return sum;
}

KindReduction reduce_unpadded(Transform transform) {
  transform.samples = transform.modes = transform.length;
  transform.scale = 1;
  if (transform.kind == Kind::dct4 || transform.kind == Kind::dst4)
    transform.direction = Direction::forward;
  return reduce_kind(transform);
}

}  // namespace weft::detail
