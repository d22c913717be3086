#include <algorithm>
#include <numbers>

#include "cpu/fft/reduction.hpp"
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
std::vector<Link> link_modes(const ReducedSide& side, const KindReduction& kind,
                             long double edge_weight, std::vector<Fixup>& fixups) {
  const Index period = kind.period;
  // The mode at half the period has equal parts once it is rotated, and keeps only the real one.
  const bool rotated = kind.in.shift() + kind.out.shift() > 0;
  const auto real_of = [&](Index k) {
    if (2 * k == period && rotated) return period;
    return 2 * std::min(k, period - k) + ((2 * k > period) != kind.sine ? 1 : 0);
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
Reduction by_real_fft(const KindReduction& kind) {
  const ReducedSide& in = kind.in;
  const bool rotated = in.shift() > 0;
  Reduction reduction{.scale = kind.sine && !rotated ? -2.0 : 2.0};
  const Progression points = add_real_fft(reduction, kind.period, false);
  reduction.loads = link_points(in, in.start(), kind.period, points, reduction.before);
  if (rotated) rotate_modes(kind.period, std::numbers::sqrt2_v<long double> / 2, reduction.after);
  reduction.stores = link_modes(kind.out, kind, kind.out.edge_weight, reduction.after);
  return reduction;
}

/// The transpose, for whole input frequencies. Mode 0 stands for no mirror image.
Reduction by_inverse_real_fft(const KindReduction& kind) {
  const ReducedSide& out = kind.out;
  Reduction reduction;
  reduction.loads = link_modes(kind.in, kind, 2 * kind.in.edge_weight, reduction.before);
  rotate_modes(kind.period, std::numbers::sqrt2_v<long double>, reduction.before);
  const Progression points = add_real_fft(reduction, kind.period, true);
  reduction.stores = link_points(out, out.start(), kind.period, points, reduction.after);
  return reduction;
}

/// For output frequencies k + 1/2. With an even period, points half a period apart make one complex
/// number, whose FFT gives frequency 2m + 1/2 and its mirror image.
Reduction by_shifted_fft(const KindReduction& kind) {
  const ReducedSide& in = kind.in;
  const Index n = kind.period;
  const Index turn = 8 * n;
  // Position 0 adds this angle for each half step of the frequency.
  const Index angle = (in.quarters + turn) % turn;
  Reduction reduction{.scale = 2};
  if (n % 2 == 1) {
    reduction.size = reduction.core = n;
    reduction.loads = link_points(in, 0, n, {0, 2}, reduction.before);
    reduction.before.emplace_back(Rotate{0, n, {0, 1}, 2 * n});
    reduction.after = {
        Rotate{0, n, {(angle + (kind.sine ? 6 * n : 0)) % turn, 2 * angle % turn}, turn}};
    reduction.stores = {{n, {}, {0, 2}}};
    return reduction;
  }
  reduction.size = reduction.core = n / 2;
  const auto [low, high] = std::pair(in.segments[0], in.segments[1]);
  const Index low_part = in.negated > 0 ? 0 : 1;
  reduction.loads = {{n / 2, {low.index, low.step}, {low_part, 2}},
                     {n / 2, {high.index, high.step}, {1 - low_part, 2}}};
  // x[j] - i x[j + n/2] is -i times that number, or -1 times it if x[j] is negated.
  reduction.before = {Rotate{0, n / 2, {in.negated > 0 ? 2 * n : n, 2}, 4 * n}};
  reduction.after = {Rotate{0, n / 2, {angle, 4 * angle % turn}, turn, true}};
  const Index even_part = kind.sine ? 1 : 0;
  reduction.stores = {{n / 2, {0, 2}, {even_part, 2}}, {n / 2, {n - 1, -2}, {1 - even_part, 2}}};
  return reduction;
}

/// For half-complex and Hartley kinds. Index k and index n - k are the two parts of mode k, which a
/// Hartley transform turns by an eighth first.
Reduction by_parts_of_modes(const KindReduction& kind) {
  const Index n = kind.period;
  const bool inverse = kind.in.half_complex;
  Reduction reduction{.scale = inverse ? kind.scale / 2 : kind.scale};
  const auto weigh_edges = [&](std::vector<Fixup>& fixups, long double weight) {
    weigh(fixups, 0, weight);
    if (n % 2 == 0) weigh(fixups, n, weight);
  };
  if (inverse) weigh_edges(reduction.before, 2 * kind.in.edge_weight);
  reduction.loads = {{n, {}, add_real_fft(reduction, n, inverse)}};
  reduction.stores = {{n / 2 + 1, {}, {0, 2}}, {(n - 1) / 2, {n - 1, -1}, {3, 2}}};
  if (inverse) {
    std::swap(reduction.loads, reduction.stores);
  } else if (kind.hartley) {
    reduction.after.emplace_back(Rotate{1, (n - 1) / 2, {7, 0}, 8});
    weigh_edges(reduction.after, std::numbers::sqrt2_v<long double> / 2);
  } else {
    weigh_edges(reduction.after, kind.out.edge_weight);
  }
  return reduction;
}

}  // namespace

Reduction trigonometric_reduction(const Transform& transform) {
  const KindReduction kind = reduce_unpadded(transform);
  if (is_packed_fourier(transform.kind)) return by_parts_of_modes(kind);
  const Index shift = kind.out.shift();
  return (shift == 0 ? by_real_fft : shift == 1 ? by_inverse_real_fft : by_shifted_fft)(kind);
}

}  // namespace weft::detail::cpu
