#include "cpu/fft/factoring.hpp"
#include "cpu/lines/lane_method.hpp"

namespace weft::detail::cpu {
namespace {

/// Both costs are those of `Factoring`.
double lane_method_cost(const LineUse& use, const Reduction& reduction, Factoring& factoring,
                        int lanes) {
  constexpr double fixups = 10;
  const bool complex = use.transform.kind == Kind::fft;
  const bool fused = short_line_kernel(use) != nullptr;
  const double transposed =
      fused ? 0.7 : (use.gapless_input ? 1 : 0) + (use.gapless_output ? 1 : 0);
  const double waste =
      static_cast<double>(round_up(use.lines, lanes)) / static_cast<double>(use.lines);
  const double around = transposed * factoring.transfer_cost() + (complex ? 0 : fixups);
  return waste * (reduction.real ? factoring.real_lanes(reduction.core).cost + around / 2
                                 : factoring.lane_cost(reduction.core) + around);
}

/// What a whole line costs beside its core.
double around_core_cost(const LineUse& use, const Reduction& reduction, const Kernels& kernels) {
  const int lanes = kernels.lanes;
  // With AVX2, reversing a vector is slow.
  const double untangle = kernels.cell_bytes() == 32 ? 34 : 22;
  constexpr double calls = 35;
  const Transform& transform = use.transform;
  const bool halved = transform.kind == Kind::rfft && transform.length % 2 == 0;
  // These go through a line one element at a time.
  const int scalar_passes = (use.gapless_input ? 0 : 1) + (use.gapless_output ? 0 : 1) +
                            (transform.kind == Kind::fft || halved ? 0 : 2) +
                            (transform.twiddle_axis >= 0 ? 4 : 0);
  const Index core = reduction.core;
  if (reduction.real) {
    const int passes = scalar_passes - (transform.kind == Kind::rfft ? 1 : 0);
    return 2.5 * lanes * passes;
  }
  const double real =
      transform.kind == Kind::fft ? 0 : untangle + calls * lanes / static_cast<double>(core);
  // A padded or truncated line is copied on its way.
  constexpr double copy = 16;
  const bool padded = std::min(transform.samples, transform.modes) < transform.length;
  return real + 5.0 * lanes * scalar_passes + (padded ? copy : 0);
}

}  // namespace

std::unique_ptr<CoreFft> make_own_fft(const CoreSpec& spec) {
  using Method = LineFactoring::Method;
  const Index terms = (spec.inputs > 0 ? spec.inputs : spec.length) +
                      (spec.outputs > 0 ? spec.outputs : spec.length);
  Factoring factoring(kernels_for(spec.precision));
  LineFactoring choice = factoring.line(spec.length, terms);
  if (choice.method == Method::in_line && spec.threads > 1 &&
      shapes_of(spec.variant).shares_line(spec.line_bytes(), spec.threads)) {
    const LineFactoring shared = factoring.four_step(spec.length);
    if (shared.cost < 2 * choice.cost) choice = shared;
  }
  if (choice.method == Method::in_line) return make_in_line_fft(spec);
  if (choice.method == Method::four_step) return make_four_step_fft(spec, choice.size);
  return make_chirp_fft(spec);
}

std::unique_ptr<LineMethod> make_own_method(const LineUse& use) {
  const Kernels& kernels = kernels_for(use.precision);
  const Reduction reduction = make_reduction(use.transform);
  Factoring factoring(kernels);
  const double alone = reduction.real ? factoring.real_line(reduction.core).cost
                                      : factoring.line(reduction.core).cost;
  const double waste = static_cast<double>(round_up(use.lines, 2)) / static_cast<double>(use.lines);
  const double in_pairs =
      reduction.real ? impossible : waste * factoring.line_pair_cost(reduction.core);
  if (std::min(alone, in_pairs) + around_core_cost(use, reduction, kernels) <
      lane_method_cost(use, reduction, factoring, kernels.lanes)) {
    return make_whole_line_method(use, in_pairs < alone ? make_line_pair_fft : make_own_fft);
  }
  return std::make_unique<LaneMethod>(use);
}

}  // namespace weft::detail::cpu
