#include "gpu/shapes/tile_shape.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "base/arithmetic.hpp"
#include "gpu/codegen/operation_code.hpp"
#include "gpu/codegen/transform_code.hpp"

namespace weft::detail {
namespace {

/// Of a cache line, and of all banks of shared memory together.
constexpr Index line_bytes = 128;
constexpr Index most_threads = 1024;
constexpr Index longest_fft = 32768;
constexpr Index filling_tile_bytes = 128 << 10;
/// Rows this far apart hardly share pages, which makes each run of memory dearer.
constexpr Index far_bytes = 256 << 10;

Index power_of_two_above(Index value) {
  return static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(value)));
}

class TileChooser {
 public:
  TileChooser(const Section& section, const GpuProperties& gpu, unsigned variant,
              const TileWishes& wishes)
      : section_(section),
        gpu_(gpu),
        variant_(variant),
        wishes_(wishes),
        cores_(cores_of(section)) {
    const int axis = first().transform.axis;
    extents_[axis] = std::max(first().inputs, last().outputs);
    in_axis_ = fastest_axis(section.source.fastest_first(), extents_);
    out_axis_ = fastest_axis(section.destination.fastest_first(), extents_);
    shape_.across_in = in_axis_ != axis;
    shape_.across_out = out_axis_ != axis;
    extents_[axis] = 1;
    shape_.fused = section.convolves() && first().transform.kind == Kind::fft &&
                   last().transform.kind == Kind::fft && !section.has_fields();
  }

  std::optional<TileShape> choose() {
    if (first().size != last().size || first().size > longest_fft) return std::nullopt;
    const Index best = wanted_values();
    const std::array<Index, 3> choices{best, best == 16 ? 32 : 16, best == 8 ? 32 : 8};
    for (const Index values : {choices[variant_ % 3], Index{16}, Index{32}}) {
      const auto factoring = factoring_with(values);
      if (!factoring) continue;
      shape_.factoring = *factoring;
      for (shape_.lines = wanted_lines(); shape_.lines >= std::max<Index>(wishes_.lines, 1);
           shape_.lines /= 2) {
        lay_out();
        if (resident_blocks() == 0) continue;
        shape_.resident_blocks =
            std::max(1, resident_blocks() + std::array{0, 1, -1}[variant_ / 9 % 3]);
        shape_.paired_blocks = gpu_.architecture == hopper && far() && shape_.across_in &&
                               shape_.across_out && shape_.resident_blocks > 1 &&
                               shape_.lines * source_bytes() == line_bytes;
        choose_walk();
        return shape_;
      }
    }
    return std::nullopt;
  }

 private:
  const CoreFft& first() const { return cores_.front(); }
  const CoreFft& last() const { return cores_.back(); }
  Index banks() const { return line_bytes / complex_bytes_; }
  bool across() const { return shape_.across_in || shape_.across_out; }

  bool single() const { return section_.precision == ElementType::float32; }

  Index source_bytes() const { return static_cast<Index>(section_.source.element.bytes); }
  bool far() const {
    const Index stride = section_.source.pieces.front().strides[first().transform.axis];
    return stride * source_bytes() >= far_bytes;
  }

  std::optional<Factoring> factoring_with(Index values) const {
    const bool along = !shape_.across_in || !shape_.across_out;
    return choose_factoring(first().size, values, along ? banks() : 1);
  }

  /// Many values per thread pay where they save a pass that would not hide behind the memory.
  Index wanted_values() const {
    const Index size = first().size;
    if (wishes_.lines > 0) return wishes_.values;
    if (!across() && !section_.convolves()) {
      const bool reads_twice = !first().paired && first().size != first().period;
      if (size <= 8 * banks() || (reads_twice && single() && wishes_.values == 0)) return 8;
    }
    const auto few = factoring_with(16);
    const auto many = factoring_with(32);
    if (!few || !many || many->radices.size() >= few->radices.size()) return 16;
    if (wishes_.values > 0) return wishes_.values;
    if (!single()) return across() && size > 512 ? 32 : 16;
    return across() || section_.convolves() || first().paired ? 32 : 16;
  }

  /// Memory is fastest in runs of two cache lines, but a multiprocessor needs several blocks, or
  /// one that fills it, to keep loads under way.
  Index lines_across(Index per_cache_line) {
    const bool both = shape_.across_in && shape_.across_out;
    const auto fits = [&](Index lines, int blocks) {
      shape_.lines = lines;
      lay_out();
      return resident_blocks() >= blocks;
    };
    if (wishes_.cached)
      return fits(per_cache_line, 2) ? per_cache_line : std::max<Index>(per_cache_line / 2, 1);
    const auto fills = [&](Index lines) {
      // Between far rows, half a cache line costs more than a block that fills less.
      const bool dear = far() && lines == per_cache_line;
      return both && !section_.convolves() && fits(lines, 1) &&
             lines * first().size * complex_bytes_ >= filling_tile_bytes * (dear ? 3 : 4) / 4;
    };
    const bool widest = far() && single() && !first().paired;
    if (both && (fits(2 * per_cache_line, 2) || (widest && fills(2 * per_cache_line)))) {
      return 2 * per_cache_line;
    }
    if (fits(per_cache_line, both ? 2 : 3) || fills(per_cache_line)) return per_cache_line;
    return std::max<Index>(per_cache_line / 2, 1);
  }

  Index wanted_lines() {
    if (wishes_.lines > 0) return wishes_.lines;
    const Index threads = shape_.factoring.threads;
    if (wishes_.threads > 0 && !across()) return std::max<Index>(wishes_.threads / threads, 1);
    Index element = line_bytes;
    if (shape_.across_in) element = source_bytes();
    if (shape_.across_out) {
      element = std::min(element, static_cast<Index>(section_.destination.element.bytes));
    }
    const Index full = power_of_two_above(line_bytes / std::clamp<Index>(element, 4, line_bytes));
    Index lines = power_of_two_above(ceil_div(across() ? 128 : single() ? 64 : 96, threads));
    if (across()) lines = std::max(lines, lines_across(full));
    lines = std::max<Index>(lines * std::array{2, 4, 1}[variant_ / 3 % 3] / 2, 1);
    // Few lines are spread over more blocks, down to one memory sector across.
    const Index count = extents_.product();
    const Index fewest = std::max({full / 4, 64 / threads, Index{1}});
    while (lines / 2 >= count || (count < lines * gpu_.multiprocessors && lines / 2 >= fewest)) {
      lines /= 2;
    }
    return lines;
  }

  /// Lines that a warp accesses together start in different banks.
  Index pitch() const {
    const Factoring& factoring = shape_.factoring;
    const Index run = shape_.fused ? factoring.radices.back() : factoring.radices.front();
    const Index least = first().size + first().size / run;
    const Index step = across() ? std::max<Index>(banks() / shape_.lines, 1) : factoring.threads;
    if (step >= banks()) return least;
    if (across()) return (ceil_div(least, step) | 1) * step;
    return round_up(least - step, banks()) + step;
  }

  void lay_out() {
    shape_.pitch = pitch();
    shape_.shared_bytes = static_cast<Index>(callback_shared_bytes(section_));
    const auto place = [&](bool needed, Index count, ElementType type) -> Index {
      if (!needed) return -1;
      const Index start = shape_.shared_bytes;
      shape_.shared_bytes += round_up(shape_.lines * count * static_cast<Index>(size_of(type)), 16);
      return start;
    };
    const bool exchanges = shape_.factoring.radices.size() > 1 || first().paired || last().paired;
    shape_.work = place(exchanges, shape_.pitch, complex_type(section_.precision));
    // A line's own threads would touch too little memory at a time, or scatter it.
    const bool few = 2 * shape_.factoring.threads < banks();
    shape_.staged_in = place(!shape_.across_in && few, first().inputs | 1, first().input_type);
    if (shape_.staged_in < 0 && repeats_callback(section_)) {
      // The line is read once, and waits in the work area, so that long lines still fit.
      const Index start = exchanges ? shape_.work : shape_.shared_bytes;
      const Index end = std::exchange(shape_.shared_bytes, start);
      shape_.staged_in = place(true, first().inputs | 1, first().input_type);
      shape_.shared_bytes = std::max(shape_.shared_bytes, end);
    }
    shape_.staged_out = place(!shape_.across_out && (few || last().shift() == 1),
                              last().outputs | 1, last().output_type);
    const Index fields = std::max(section_.input_fields(), section_.output_fields());
    shape_.held = place(section_.convolves() && !shape_.fused, fields * (first().outputs | 1),
                        first().output_type);
  }

  int resident_blocks() const {
    const Index threads = round_up(shape_.lines * shape_.factoring.threads, 32);
    const auto shared = static_cast<std::size_t>(shape_.shared_bytes);
    if (threads > most_threads || shared > gpu_.shared_bytes_per_block) return 0;
    const Index spare = shape_.staged_in >= 0 || shape_.staged_out >= 0 ? 40
                        : wishes_.lean                                  ? 0
                                                                        : 16;
    const Index registers = round_up(shape_.factoring.values * complex_bytes_ * 3 / 8 + spare, 8);
    const std::size_t reserved = gpu_.shared_bytes_per_multiprocessor - gpu_.shared_bytes_per_block;
    return static_cast<int>(
        std::min<Index>({gpu_.registers_per_multiprocessor / (threads * registers),
                         gpu_.threads_per_multiprocessor / threads, 16,
                         static_cast<Index>(gpu_.shared_bytes_per_multiprocessor /
                                            std::max<std::size_t>(shared + reserved, 1))}));
  }

  void choose_walk() {
    const End& leader =
        shape_.across_out && !shape_.across_in ? section_.destination : section_.source;
    Patch patch;
    if (shape_.across_in && shape_.across_out && in_axis_ != out_axis_) {
      const int bits = std::countr_zero(static_cast<std::uint64_t>(shape_.lines));
      shape_.turn = Index{1} << (bits + 1) / 2;
      patch = {in_axis_, shape_.lines / shape_.turn, out_axis_, shape_.turn};
    }
    shape_.walk = make_walk(extents_, leader.fastest_first(), patch);
  }

  const Section& section_;
  const GpuProperties& gpu_;
  unsigned variant_;
  TileWishes wishes_;
  std::vector<CoreFft> cores_;
  Index complex_bytes_ = 2 * static_cast<Index>(size_of(section_.precision));
  /// Of the set of lines.
  Indices extents_ = section_.walked_extents();
  int in_axis_ = 0;
  int out_axis_ = 0;
  TileShape shape_;
};

}  // namespace

std::optional<TileShape> choose_tile(const Section& section, const GpuProperties& gpu, int variant,
                                     const TileWishes& wishes) {
  return TileChooser(section, gpu, static_cast<unsigned>(variant), wishes).choose();
}

}  // namespace weft::detail
