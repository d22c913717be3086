#include "schedule/problem/line_twiddles.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace weft::detail {
namespace {

__extension__ using Wide = __int128;

/// A length beyond any line.
constexpr Index unaliased = Index{1} << 61;

Wide modulo(Wide value, Wide period) { return (value % period + period) % period; }

/// By long division.
Turns turns_of(Wide numerator, Wide denominator) {
  Wide rest = modulo(numerator, denominator);
  Turns turns;
  for (Word* word : {&turns.high, &turns.middle, &turns.low}) {
    for (int bit = 0; bit < 64; ++bit) {
      rest *= 2;
      *word = 2 * *word + (rest >= denominator ? 1 : 0);
      if (rest >= denominator) rest -= denominator;
    }
  }
  return turns;
}

/// At a distance u from a ramp of the window, the chirp is off by under exp(-πu² / 2 period).
double fading_distance(const KindReduction& sum) {
  return 5 * std::sqrt(static_cast<double>(sum.period));
}

/// Takes up the other end's offset, and with `chirps` the square of the position.
Twiddle end_twiddle(const KindReduction& sum, const ReducedSide& end, const ReducedSide& other,
                    bool chirps) {
  return {.length = unaliased,
          .lowest = end.first,
          .highest = end.limit - 1,
          .rate = turns_of(sum.sign, Wide{4} * sum.period),
          .slope = chirps ? 2 : 0,
          .shift = other.quarters,
          .negated = end.negated,
          .turned = end.half_complex ? sum.period / 2 + 1 : unaliased,
          .edges = {end.edges[0], end.edges[1]},
          .edge_weight = end.edge_weight};
}

}  // namespace

EndTwiddles end_twiddles(const KindReduction& sum, bool chirps) {
  EndTwiddles twiddles{end_twiddle(sum, sum.in, sum.out, chirps),
                       end_twiddle(sum, sum.out, sum.in, chirps)};
  Word& start = twiddles.out.start;
  start = turns_of(Wide{sum.sign} * sum.in.quarters * sum.out.quarters, Wide{16} * sum.period).high;
  if (sum.sine) start += turns_of(1, 4).high;
  if (sum.hartley) start += turns_of(1, 8).high;
  // The constant of Fresnel's integral.
  if (chirps) start += turns_of(-sum.sign, 8).high;
  return twiddles;
}

Index chirp_length(const KindReduction& sum) {
  return sum.in.count + sum.out.count + static_cast<Index>(2 * fading_distance(sum));
}

Twiddle chirp_twiddle(const KindReduction& sum, Index length) {
  const auto period = static_cast<double>(sum.period);
  // The chirp has frequency m at the distance k - j = -sign × m × period / length.
  const double segment = static_cast<double>(length) / period;
  const auto ramp = [&](const ReducedSide& end) {
    return (static_cast<double>(end.count - 1) + fading_distance(sum)) * segment;
  };
  Twiddle twiddle{.length = length,
                  .rate = turns_of(Wide{sum.sign} * sum.period, Wide{2} * length * length),
                  .slope = 1,
                  .steepness = std::sqrt(std::numbers::pi / period) / segment,
                  .rise = -ramp(sum.sign < 0 ? sum.in : sum.out),
                  .fall = ramp(sum.sign < 0 ? sum.out : sum.in)};
  const double reach = Twiddle::ramp_reach / twiddle.steepness;
  twiddle.lowest = static_cast<Index>(twiddle.rise - reach);
  twiddle.highest = static_cast<Index>(twiddle.fall + reach);
  twiddle.base = twiddle.lowest - static_cast<Index>(modulo(twiddle.lowest, length));
  return twiddle;
}

Twiddle centring_twiddle(Index n, Index origin, int sign) {
  Twiddle twiddle{.length = unaliased,
                  .lowest = origin,
                  .highest = origin + n - 1,
                  .rate = turns_of(sign, n),
                  .shift = n / 2,
                  .negated = origin};
  twiddle.start = -twiddle.angle(origin);
  return twiddle;
}

}  // namespace weft::detail
