#include <algorithm>

#include "cpu/fft/factoring.hpp"
#include "cpu/fft/reduction.hpp"
#include "cpu/runners.hpp"

namespace weft::detail::cpu {
namespace {

/// Shorter lines go through tiles of a size that the caches bound.
constexpr Index long_line = 1 << 14;
/// No memory holds a longer one, and its factors would take long to find.
constexpr Index longest_factored = Index{1} << 40;

bool has_gapless_lines(const std::vector<Piece>& pieces, int axis) {
  return pieces.size() == 1 && pieces[0].strides[axis] == 1;
}

/// In complex numbers.
struct CoreMemory {
  Index scratch;
  Index tables;
};

CoreMemory core_memory(const Reduction& reduction, const Kernels& kernels) {
  Factoring factoring(kernels);
  const int radix = reduction.real ? factoring.real_line(reduction.core).radix : 1;
  const Index length = reduction.core / radix;
  const Index blocks = reduction.real ? (radix / 2 + 1) * length : 0;
  const bool pruned = reduction.real && radix == 1;
  const LineFactoring line = factoring.line(length, pruned ? length + length / 2 + 1 : 0);
  if (line.method == LineFactoring::Method::bluestein) {
    // The two directions of a pruned convolution cannot share their tables.
    return {blocks + line.size, (pruned ? 2 : 1) * (length + line.size)};
  }
  // Each direction has its own twiddles.
  return {blocks + length, 2 * length / kernels.lanes};
}

}  // namespace

StageMemory stage_memory(const Stage& stage, const RunnerSettings& settings) {
  const Kernels& kernels = kernels_for(stage.precision);
  const Index number_bytes = 2 * kernels.real_bytes;
  Index scratch = 0;
  Index tables = 0;
  for (const Step& step : stage.steps) {
    const auto* transform = std::get_if<Transform>(&step.work);
    if (transform == nullptr || transform->length < long_line) continue;
    if (transform->length > longest_factored) continue;
    const Reduction reduction = make_reduction(*transform);
    const CoreMemory core = core_memory(reduction, kernels);
    tables += core.tables;

    const bool whole =
        transform->samples == transform->length && transform->modes == transform->length;
    const bool direct = whole && is_fourier(transform->kind);
    const bool staged = !has_gapless_lines(stage.sources, transform->axis) ||
                        !has_gapless_lines(stage.destinations, transform->axis);
    const Index line = core.scratch + (direct ? 0 : reduction.size) +
                       (staged ? (reduction.input.reals() + reduction.output.reals()) / 2 : 0);
    const Index lines = step.box.count() / step.box.extent(transform->axis);
    scratch = std::max(scratch, line * (lines < settings.threads ? 1 : settings.threads));
  }
  return {static_cast<std::size_t>(scratch * number_bytes),
          static_cast<std::size_t>(tables * number_bytes)};
}

}  // namespace weft::detail::cpu
