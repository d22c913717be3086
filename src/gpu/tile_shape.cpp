#include "gpu/tile_shape.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "geometry/arithmetic.hpp"
#include "gpu/operation_code.hpp"
#include "gpu/transform_code.hpp"

namespace weft::detail {
namespace {

/// Of a cache line, and of all banks of shared memory together.
constexpr Index line_bytes = 128;
constexpr Index most_threads = 1024;
constexpr Index longest_fft = 32768;

Index power_of_two_above(Index value) {
  return static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(value)));
}

class TileChooser {
 public:
  TileChooser(const Section& section, const GpuProperties& gpu, unsigned variant)
      : section_(section), gpu_(gpu), variant_(variant), recipes_(recipes_of(section)) {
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
    const std::array<Index, 3> choices{16, 32, 8};
    for (const Index values : {choices[variant_ % 3], Index{16}, Index{32}}) {
      const bool along = !shape_.across_in || !shape_.across_out;
      const auto factoring = choose_factoring(first().size, values, along ? banks() : 1);
      if (!factoring) continue;
      shape_.factoring = *factoring;
      for (shape_.lines = wanted_lines(); shape_.lines >= 1; shape_.lines /= 2) {
        lay_out();
        if (resident_blocks() == 0) continue;
        shape_.resident_blocks =
            std::max(1, resident_blocks() + std::array{0, 1, -1}[variant_ / 9 % 3]);
        choose_walk();
        return shape_;
      }
    }
    return std::nullopt;
  }

 private:
  const Recipe& first() const { return recipes_.front(); }
  const Recipe& last() const { return recipes_.back(); }
  Index banks() const { return line_bytes / complex_bytes_; }
  bool across() const { return shape_.across_in || shape_.across_out; }

  /// Enough for whole cache lines across and for a block of several warps, unless that leaves
  /// room for too few blocks, or too few blocks to fill the GPU.
  Index wanted_lines() {
    const Index threads = shape_.factoring.threads;
    Index element = line_bytes;
    if (shape_.across_in) element = static_cast<Index>(section_.source.element.bytes);
    if (shape_.across_out) {
      element = std::min(element, static_cast<Index>(section_.destination.element.bytes));
    }
    const Index full = power_of_two_above(line_bytes / std::clamp<Index>(element, 4, line_bytes));
    shape_.lines = std::max(full, power_of_two_above(ceil_div(128, threads)));
    for (; shape_.lines > std::max<Index>(full / 2, 1); shape_.lines /= 2) {
      lay_out();
      if (resident_blocks() >= 2) break;
    }
    Index lines = std::max<Index>(shape_.lines * std::array{2, 4, 1}[variant_ / 3 % 3] / 2, 1);
    const Index count = extents_.product();
    while (lines / 2 >= count || (count < lines * gpu_.multiprocessors && 4 * lines > full &&
                                  lines > 1 && lines * threads > 64)) {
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
    const bool shuffled = first().type >= 2 && variant_ / 27 % 2 == 1;
    shape_.staged_in =
        place(!shape_.across_in && (few || shuffled), first().inputs | 1, first().input_type);
    shape_.staged_out = place(!shape_.across_out && (few || last().type == 3), last().outputs | 1,
                              last().output_type);
    const Index fields = std::max(section_.input_fields(), section_.output_fields());
    shape_.held = place(section_.convolves() && !shape_.fused, fields * (first().outputs | 1),
                        first().output_type);
  }

  int resident_blocks() const {
    const Index threads = round_up(shape_.lines * shape_.factoring.threads, 32);
    const auto shared = static_cast<std::size_t>(shape_.shared_bytes);
    if (threads > most_threads || shared > gpu_.shared_bytes_per_block) return 0;
    const Index registers = round_up(shape_.factoring.values * complex_bytes_ * 5 / 16 + 24, 8);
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
  std::vector<Recipe> recipes_;
  Index complex_bytes_ = 2 * static_cast<Index>(size_of(section_.precision));
  /// Of the set of lines.
  Indices extents_ = section_.walked_extents();
  int in_axis_ = 0;
  int out_axis_ = 0;
  TileShape shape_;
};

}  // namespace

std::optional<TileShape> choose_tile(const Section& section, const GpuProperties& gpu,
                                     int variant) {
  return TileChooser(section, gpu, static_cast<unsigned>(variant)).choose();
}

}  // namespace weft::detail
