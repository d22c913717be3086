#include <algorithm>
#include <numbers>

#include "cpu/fft/recipe.hpp"
#include "program/kind_reduction.hpp"

namespace weft::detail::cpu {
namespace {

void weigh(std::vector<Fixup>& fixups, Index real, long double factor) {
  if (factor != 1) fixups.emplace_back(CopyReals{1, {real}, {real}, factor});
}

/// Links a side to the points of one period, which lie at `points` of the work array. Position j is
/// point `start` + j.
std::vector<Link> link_points(const ReducedSide& side, Index start, Index period,
                              Progression points, std::vector<Fixup>& fixups) {
  const auto real_of = [&](Index position) { return points[(start + position + period) % period]; };
  std::vector<Link> links;
  for (const Segment& segment : side.segments) {
    const Progression work{real_of(segment.position), points.step};
    links.push_back({segment.count, {segment.index, segment.step}, work});
    if (segment.position < side.negated)
      fixups.emplace_back(CopyReals{segment.count, work, work, -1});
  }
  for (const Index edge : side.edges) {
    if (edge >= 0) weigh(fixups, real_of(edge), side.edge_weight);
  }
  return links;
}

/// Links a side of whole frequencies to a half spectrum. A cosine takes frequency k from the real
/// part of mode k and frequency `period` - k from its imaginary part, and a sine the reverse.
std::vector<Link> link_modes(const ReducedSide& side, const KindReduction& reduction,
                             long double edge_weight, std::vector<Fixup>& fixups) {
  const Index period = reduction.period;
  // The mode at half the period has equal parts once it is rotated, and keeps only the real one.
  const bool rotated = reduction.in.shift() + reduction.out.shift() > 0;
  const auto real_of = [&](Index k) {
    if (2 * k == period && rotated) return period;
    return 2 * std::min(k, period - k) + ((2 * k > period) != reduction.sine ? 1 : 0);
  };
  const Index first = side.start();
  const Index last = first + side.count;
  std::vector<Link> links;
  const auto link = [&](Index from, Index to, Index step) {
    from = std::max(from, first);
    links.push_back({std::min(to, last) - from, {from - first}, {real_of(from), step}});
  };
  link(0, (period + 1) / 2, 2);
  link((period + 1) / 2, period / 2 + 1, 2);
  link(period / 2 + 1, last, -2);
  for (const Index edge : side.edges) {
    if (edge >= 0) weigh(fixups, real_of(first + edge), edge_weight);
  }
  return links;
}

/// Turns each mode by a quarter step.
void rotate_modes(Index period, long double middle_weight, std::vector<Fixup>& fixups) {
  fixups.emplace_back(Rotate{1, (period - 1) / 2, {1, 1}, 4 * period, true});
  if (period % 2 == 0) weigh(fixups, period, middle_weight);
}

/// For whole output frequencies.
Recipe by_real_fft(const KindReduction& reduction) {
  const ReducedSide& in = reduction.in;
  const bool rotated = in.shift() > 0;
  Recipe recipe{.scale = reduction.sine && !rotated ? -2.0 : 2.0};
  const Progression points = add_real_fft(recipe, reduction.period, false);
  recipe.loads = link_points(in, in.start(), reduction.period, points, recipe.before);
  if (rotated) rotate_modes(reduction.period, std::numbers::sqrt2_v<long double> / 2, recipe.after);
  recipe.stores = link_modes(reduction.out, reduction, reduction.out.edge_weight, recipe.after);
  return recipe;
}

/// The transpose, for whole input frequencies. Mode 0 stands for no mirror image.
Recipe by_inverse_real_fft(const KindReduction& reduction) {
  const ReducedSide& out = reduction.out;
  Recipe recipe;
  recipe.loads = link_modes(reduction.in, reduction, 2 * reduction.in.edge_weight, recipe.before);
  rotate_modes(reduction.period, std::numbers::sqrt2_v<long double>, recipe.before);
  const Progression points = add_real_fft(recipe, reduction.period, true);
  recipe.stores = link_points(out, out.start(), reduction.period, points, recipe.after);
  return recipe;
}

/// For output frequencies k + 1/2. With an even period, points half a period apart make one complex
/// number, whose FFT gives frequency 2m + 1/2 and its mirror image.
Recipe by_shifted_fft(const KindReduction& reduction) {
  const ReducedSide& in = reduction.in;
  const Index n = reduction.period;
  const Index turn = 8 * n;
  // Position 0 adds this angle for each half step of the frequency.
  const Index angle = (in.quarters + turn) % turn;
  Recipe recipe{.scale = 2};
  if (n % 2 == 1) {
    recipe.size = recipe.core = n;
    recipe.loads = link_points(in, 0, n, {0, 2}, recipe.before);
    recipe.before.emplace_back(Rotate{0, n, {0, 1}, 2 * n});
    recipe.after = {
        Rotate{0, n, {(angle + (reduction.sine ? 6 * n : 0)) % turn, 2 * angle % turn}, turn}};
    recipe.stores = {{n, {}, {0, 2}}};
    return recipe;
  }
  recipe.size = recipe.core = n / 2;
  const auto [low, high] = std::pair(in.segments[0], in.segments[1]);
  const Index low_part = in.negated > 0 ? 0 : 1;
  recipe.loads = {{n / 2, {low.index, low.step}, {low_part, 2}},
                  {n / 2, {high.index, high.step}, {1 - low_part, 2}}};
  // x[j] - i x[j + n/2] is -i times that number, or -1 times it if x[j] is negated.
  recipe.before = {Rotate{0, n / 2, {in.negated > 0 ? 2 * n : n, 2}, 4 * n}};
  recipe.after = {Rotate{0, n / 2, {angle, 4 * angle % turn}, turn, true}};
  const Index even_part = reduction.sine ? 1 : 0;
  recipe.stores = {{n / 2, {0, 2}, {even_part, 2}}, {n / 2, {n - 1, -2}, {1 - even_part, 2}}};
  return recipe;
}

}  // namespace

Recipe trigonometric_recipe(const Transform& transform) {
  const KindReduction reduction = reduce_unpadded(transform);
  const Index shift = reduction.out.shift();
  return (shift == 0 ? by_real_fft : shift == 1 ? by_inverse_real_fft : by_shifted_fft)(reduction);
}

}  // namespace weft::detail::cpu
