#include "gpu/shapes/tile_room.hpp"

#include <algorithm>
#include <utility>

#include "base/arithmetic.hpp"
#include "gpu/codegen/operation_code.hpp"
#include "gpu/codegen/transform_code.hpp"

namespace weft::detail {
namespace {

constexpr Index most_threads = 1024;
constexpr Index most_blocks = 16;

/// Lines that a warp accesses together start in different banks.
Index pitch_of(const TileShape& shape, Index banks) {
  const Factoring& factoring = shape.factoring;
  const Index least =
      shape.points +
      shape.points / (shape.fused || shape.chirped || factoring.mirrored
                          ? std::min(factoring.radices.front(), factoring.radices.back())
                          : factoring.radices.front());
  const Index step = shape.across() ? std::max<Index>(banks / shape.lines, 1) : factoring.threads;
  if (step >= banks) return least;
  if (shape.across()) return (ceil_div(least, step) | 1) * step;
  return round_up(least - step, banks) + step;
}

void lay_out(TileShape& shape, const Section& section, Index banks) {
  const std::vector<CoreFft> cores = cores_of(section);
  const CoreFft& first = cores.front();
  const CoreFft& last = cores.back();
  shape.shared_bytes = static_cast<Index>(callback_shared_bytes(section));
  const auto place = [&](bool needed, Index count, ElementType type) -> Index {
    if (!needed) return -1;
    const Index start = shape.shared_bytes;
    shape.shared_bytes += round_up(shape.lines * count * static_cast<Index>(size_of(type)), 16);
    return start;
  };
  const bool shares_pairs =
      !shape.factoring.mirrored && (first.gives_pairs() || last.gives_pairs());
  const bool exchanges = shape.factoring.radices.size() > 1 || shares_pairs;
  shape.work = place(exchanges, shape.pitch, complex_type(section.precision));
  const bool few = first.whole() && has_few_threads(shape.factoring, banks);
  // The L1 cache gathers the loads of several large threads just as well.
  const bool loads_well = shape.factoring.threads >= 4 && shape.factoring.values > 16;
  shape.staged_in =
      place(!shape.across_in && few && !loads_well, first.inputs | 1, first.input_type);
  if (shape.staged_in < 0 && repeats_callback(section)) {
    // The line is read once, and waits in the work area, so that long lines still fit.
    const Index start = exchanges ? shape.work : shape.shared_bytes;
    const Index end = std::exchange(shape.shared_bytes, start);
    shape.staged_in = place(true, first.inputs | 1, first.input_type);
    shape.shared_bytes = std::max(shape.shared_bytes, end);
  }
  // Staged results take the place of staged inputs.
  const Index end = shape.shared_bytes;
  const bool stages_out = !shape.across_out && (few || (last.whole() && last.shift() == 1));
  if (stages_out && few && !shape.across_in && shape.staged_in >= 0 &&
      shape.staged_in != shape.work)
    shape.shared_bytes = shape.staged_in;
  shape.staged_out = place(stages_out, last.outputs | 1, last.output_type);
  shape.shared_bytes = std::max(shape.shared_bytes, end);
  const Index fields = std::max(section.input_fields(), section.output_fields());
  shape.held =
      place(section.convolves() && !shape.fused, fields * (first.outputs | 1), first.output_type);
}

Index registers_of(const TileShape& shape, const Section& section, Index spare) {
  const Index per_value = static_cast<Index>(size_of(section.precision)) / 2;
  const Index data = shape.factoring.values * per_value;
  const Index sums = section.members() > 1 ? data / 2 : 0;
  // The butterfly of a prime keeps all its inputs until its last result.
  Index prime = 0;
  for (const Index radix : shape.factoring.radices)
    prime = std::max(prime, is_smooth(radix) ? 0 : radix * per_value * 3 / 4);
  const Index more =
      std::max({spare * std::max<Index>(8, data / 8), sums, prime, Index{shape.staged() ? 24 : 0}});
  return std::min<Index>(round_up(data + std::max<Index>(16, data / 4) + more, 8), 256);
}

}  // namespace

void find_room(TileShape& shape, const Section& section, Index spare) {
  const Index banks = cache_line_bytes / static_cast<Index>(2 * size_of(section.precision));
  shape.pitch = pitch_of(shape, banks);
  lay_out(shape, section, banks);
  shape.registers = registers_of(shape, section, spare);
}

int blocks_that_fit(const GpuProperties& gpu, Index threads, Index registers, Index shared_bytes) {
  const auto shared = static_cast<std::size_t>(shared_bytes);
  if (threads > most_threads || shared > gpu.shared_bytes_per_block) return 0;
  // Each quarter of a multiprocessor has registers of its own, for whole warps.
  const Index warps = std::min<Index>(gpu.registers_per_multiprocessor / (128 * registers) * 4,
                                      gpu.threads_per_multiprocessor / 32);
  const std::size_t reserved = gpu.shared_bytes_per_multiprocessor - gpu.shared_bytes_per_block;
  const auto by_memory =
      gpu.shared_bytes_per_multiprocessor / std::max<std::size_t>(shared + reserved, 1);
  return static_cast<int>(
      std::min({warps / ceil_div(threads, 32), most_blocks, static_cast<Index>(by_memory)}));
}

double filling(const GpuProperties& gpu, int blocks, Index bytes) {
  return static_cast<double>(blocks * bytes) / (2.0 * gpu.registers_per_multiprocessor);
}

}  // namespace weft::detail
