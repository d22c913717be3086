#include "gpu/shapes/tile_shape.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "base/arithmetic.hpp"
#include "gpu/codegen/transform_code.hpp"
#include "gpu/shapes/tile_room.hpp"

namespace weft::detail {
namespace {

constexpr Index longest_fft = 32768;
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
    const Index sublines = first().level.sublines();
    extents_[axis()] = std::max({first().inputs, last().outputs, sublines});
    in_axis_ = fastest_axis(section.source.fastest_first(), extents_);
    out_axis_ = fastest_axis(section.destination.fastest_first(), extents_);
    // Sublines take turns along the axis, except in the results of the first level.
    shape_.across_in = in_axis_ != axis() || sublines > 1;
    shape_.across_out = out_axis_ != axis() || last().level.span > 1;
    shape_.folded = folds(section);
    extents_[axis()] = shape_.folded ? (sublines + 1) / 2 : sublines;
    shape_.fused = section.convolves() && (sublines > 1 || can_fuse(section));
  }

  std::optional<TileShape> choose() {
    const Index length = first().level.radix;
    if (length != last().level.radix || length > longest_fft) return std::nullopt;
    shape_.points = tile_points(first().used_in_tile(), section_.precision);
    shape_.chirped = shape_.points != length;
    if (!(alone() && has_long_rows() ? fit_cheapest() : fit_first())) return std::nullopt;
    shape_.run_bytes = shape_.across() ? shape_.slots() * run_element_bytes()
                                       : shape_.factoring.threads * complex_bytes_;
    choose_walk();
    if (alone()) choose_launch();
    return shape_;
  }

 private:
  const CoreFft& first() const { return cores_.front(); }
  const CoreFft& last() const { return cores_.back(); }
  int axis() const { return section_.axis(); }
  Index banks() const { return cache_line_bytes / complex_bytes_; }
  bool alone() const { return wishes_.values == 0; }
  bool two_ways() const { return section_.convolves() || shape_.chirped; }
  bool single() const { return section_.precision == ElementType::float32; }
  Index line_count() const { return extents_.product() * (shape_.folded ? 2 : 1); }
  Index tile_bytes() const { return shape_.lines * shape_.points * complex_bytes_; }
  Index source_bytes() const { return static_cast<Index>(section_.source.element.bytes); }

  /// A small array is done sooner by more threads.
  bool tiny() const { return line_count() * shape_.points <= Index{2048} * gpu_.multiprocessors; }
  bool large() const { return section_.source.bytes() > static_cast<Index>(gpu_.l2_bytes) / 2; }
  bool far() const {
    const Index stride = section_.source.pieces.front().strides[axis()];
    return stride * first().level.sublines() * source_bytes() >= far_bytes;
  }
  bool has_long_rows() const {
    return !shape_.across() && shape_.points > (large() || two_ways() ? 8 * banks() : 4096);
  }

  /// Of the narrower side that runs across the lines.
  Index run_element_bytes() const {
    // Along a long line, real neighbours make one complex value.
    const auto bytes = [&](const End& end, int fastest) {
      const bool paired =
          fastest == axis() && !is_complex(end.element.type) && first().size != first().period;
      return static_cast<Index>(end.element.bytes) * (paired ? 2 : 1);
    };
    return std::min(shape_.across_in ? bytes(section_.source, in_axis_) : cache_line_bytes,
                    shape_.across_out ? bytes(section_.destination, out_axis_) : cache_line_bytes);
  }

  /// As `Factoring::work`, what it costs that a line has too few threads for whole cache lines.
  double short_runs(const Factoring& factoring) const {
    if (shape_.across() || factoring.threads == 1 || factoring.threads >= banks()) return 0;
    return has_few_threads(factoring, banks()) ? 4 : 1.5;
  }

  /// The stores of the last pass should fill whole sectors.
  Factoring ordered_for_stores(Factoring factoring) const {
    const auto fills = [&](Index radix) {
      return shape_.points / radix * complex_bytes_ % sector_bytes == 0;
    };
    std::vector<Index>& radices = factoring.radices;
    if (!shape_.across_out && fills(radices.front()) && !fills(radices.back()))
      std::ranges::reverse(radices);
    return factoring;
  }

  /// A mirrored pass saves a real transform an exchange of its results, or a second reading of its
  /// inputs. But it splits each run in two, which short runs of stores do not bear.
  Factoring better_of(Factoring plain, const Factoring& mirrored) const {
    const bool forward = first().gives_pairs();
    plain.work += forward ? 1.5 : 2.2;
    const bool direct = forward && !shape_.across_out && !has_few_threads(mirrored, banks());
    if (direct && mirrored.threads < (single() ? 96 : 16)) return plain;
    return mirrored.work + short_runs(mirrored) < plain.work + short_runs(plain) ? mirrored : plain;
  }

  std::optional<Factoring> factoring_with(Index values) const {
    const bool along = !shape_.across_in || !shape_.across_out;
    const Index threads = along && values < shape_.points ? banks() : 1;
    auto plain = choose_factoring(shape_.points, values, threads);
    if (!plain || !first().whole() || two_ways()) return plain;
    if (first().input_pair_axis() < 0 && first().output_pair_axis() < 0)
      return ordered_for_stores(*plain);
    const Factoring none{.work = std::numeric_limits<double>::infinity()};
    return better_of(*plain, choose_factoring(shape_.points, values, threads, true).value_or(none));
  }

  /// Many values per thread pay where they save a pass that would not hide behind the memory.
  Index wanted_values() const {
    if (tiny() && !two_ways() && factoring_with(8)) return 8;
    if (!shape_.across() && !two_ways()) {
      if (shape_.points <= (large() ? 32 : 8)) return 32;
      return shape_.points <= 8 * banks() && !first().gives_pairs() && !first().reads_twice() ? 8
                                                                                              : 16;
    }
    const auto few = factoring_with(16);
    const auto many = factoring_with(32);
    if (!few || !many || many->radices.size() >= few->radices.size()) return 16;
    return single() || (shape_.across() && shape_.points > 512) ? 32 : 16;
  }

  /// Gives the shape these lines, and says how many such blocks a multiprocessor holds.
  int fit_lines(Index lines) {
    shape_.lines = lines;
    find_room(shape_, section_, wishes_.spare);
    return shape_.resident_blocks =
               blocks_that_fit(gpu_, shape_.block_threads(), shape_.registers, shape_.shared_bytes);
  }

  bool fit(Index values) {
    const auto factoring = factoring_with(values);
    if (!factoring) return false;
    shape_.factoring = *factoring;
    const Index fewest = std::max<Index>(wishes_.lines, shape_.folded ? 2 : 1);
    for (Index lines = std::max(wanted_lines(), fewest); lines >= fewest; lines /= 2) {
      if (fit_lines(lines) > 0) return true;
    }
    return false;
  }

  bool fit_first() {
    const Index best = alone() ? wanted_values() : wishes_.values;
    const std::array<Index, 3> choices{best, best == 16 ? 32 : 16, best == 8 ? 32 : 8};
    return fit(choices[variant_ % 3]) || fit(16) || fit(32);
  }

  /// Long rows are limited by their passes, the more so the emptier they leave a multiprocessor.
  bool fit_cheapest() {
    std::map<double, TileShape> by_cost;
    for (const Index values : {16, 24, 32}) {
      for (const Index spare : {2, 1, 0}) {
        wishes_.spare = spare;
        if (!fit(values)) continue;
        const double filled = std::min(filling(gpu_, shape_.resident_blocks, tile_bytes()), 1.0);
        const double waiting = 0.8 * (1 - filled) + (shape_.resident_blocks == 1 ? 0.25 : 0) +
                               std::array{0.6, 0.1, 0.0}[spare];
        // The rows of a half spectrum start within a cache line, so they need longer runs.
        const double ragged =
            first().gives_pairs() && shape_.factoring.threads < 2 * banks() ? 2.1 : 0;
        by_cost.emplace(
            (shape_.factoring.work + short_runs(shape_.factoring) + ragged) * (1 + waiting),
            shape_);
      }
    }
    if (by_cost.empty()) return false;
    shape_ = std::next(by_cost.begin(), static_cast<int>(variant_ % 3 % by_cost.size()))->second;
    return true;
  }

  /// Memory is fastest in runs of two cache lines, but a multiprocessor needs several blocks, or
  /// one that prefetches for the next, to keep loads under way.
  Index lines_across(Index per_cache_line) {
    // Each half of a folded tile makes a run of its own.
    if (shape_.folded && in_axis_ == axis() && fit_lines(2 * per_cache_line) >= 2)
      return 2 * per_cache_line;
    // Narrow elements leave more time to the arithmetic, which a second block hides.
    if (run_element_bytes() < complex_bytes_ / 2) {
      while (per_cache_line > banks() / 2 && fit_lines(per_cache_line) < 2) per_cache_line /= 2;
      return per_cache_line;
    }
    const bool both = shape_.across_in && (shape_.across_out || (far() && !first().whole()));
    const int blocks = fit_lines(2 * per_cache_line);
    const bool fills = far() && single() && !first().gives_pairs() && !two_ways() &&
                       filling(gpu_, blocks, tile_bytes()) >= 1;
    if (both && (blocks >= 2 || fills)) return 2 * per_cache_line;
    if (fit_lines(per_cache_line) >= (!both ? 3 : two_ways() ? 2 : 1)) return per_cache_line;
    return std::max<Index>(per_cache_line / 2, 1);
  }

  Index wanted_lines() {
    if (wishes_.lines > 0) return wishes_.lines;
    const Index threads = shape_.factoring.threads;
    if (wishes_.threads > 0) {
      const Index lines = std::max<Index>(wishes_.threads / threads, 1);
      return shape_.across() ? power_of_two_above(lines + 1) / 2 : lines;
    }
    const Index full = power_of_two_above(
        cache_line_bytes / std::clamp<Index>(run_element_bytes(), 4, cache_line_bytes));
    Index lines = power_of_two_above(ceil_div(shape_.across() ? 128 : single() ? 64 : 96, threads));
    if (shape_.across()) lines = std::max(lines, lines_across(full));
    lines = std::max<Index>(lines * std::array{2, 4, 1}[variant_ / 3 % 3] / 2, 1);
    // Few lines are spread over more blocks, down to one memory sector across.
    const Index fewest = std::max({full / 4, 64 / threads, Index{1}});
    while (lines / 2 >= line_count() ||
           (line_count() < lines * gpu_.multiprocessors && lines / 2 >= fewest)) {
      lines /= 2;
    }
    return lines;
  }

  void choose_walk() {
    const End& leader =
        shape_.across_out && !shape_.across_in ? section_.destination : section_.source;
    Patch patch;
    if (shape_.across_in && shape_.across_out && in_axis_ != out_axis_ && !shape_.folded) {
      const int bits = std::countr_zero(static_cast<std::uint64_t>(shape_.lines));
      shape_.turn = Index{1} << (bits + 1) / 2;
      patch = {in_axis_, shape_.lines / shape_.turn, out_axis_, shape_.turn};
    }
    shape_.walk = make_walk(extents_, leader.fastest_first(), patch);
  }

  void choose_launch() {
    // Blocks beyond those that fill a multiprocessor would only take registers from the others.
    const double enough = std::max(std::ceil(1 / filling(gpu_, 1, tile_bytes())), 2.0);
    const int blocks = std::min(shape_.resident_blocks, static_cast<int>(enough));
    shape_.resident_blocks = std::max(1, blocks + std::array{0, 1, -1}[variant_ / 9 % 3]);
    shape_.paired_blocks = gpu_.architecture == hopper && far() && shape_.across_in &&
                           shape_.across_out && shape_.resident_blocks > 1 &&
                           shape_.lines * source_bytes() == cache_line_bytes;
    // A prefetch takes whole cache lines, which costs much where a run is shorter.
    const bool suits = shape_.across_in
                           ? !shape_.folded && (shape_.run_bytes >= cache_line_bytes || blocks == 1)
                           : gpu_.architecture >= hopper && first().inputs * source_bytes() >= 512;
    if (large() && suits)
      shape_.ahead = ceil_div(static_cast<Index>(gpu_.l2_bytes) / 12, tile_bytes());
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

TilePair::TilePair(std::array<Section, 2> both, std::array<TileShape, 2> tiles,
                   const GpuProperties& gpu)
    : sections(std::move(both)),
      shapes(std::move(tiles)),
      shared_bytes(std::max(shapes[0].shared_bytes, shapes[1].shared_bytes)),
      resident_blocks(blocks_that_fit(
          gpu, block_threads(), std::max(shapes[0].registers, shapes[1].registers), shared_bytes)) {
}

bool folds(const Section& section) {
  const std::vector<CoreFft> cores = cores_of(section);
  return !cores.front().whole() && (cores.front().reads_twice() || cores.back().gives_pairs());
}

std::optional<TileShape> choose_tile(const Section& section, const GpuProperties& gpu, int variant,
                                     const TileWishes& wishes) {
  return TileChooser(section, gpu, static_cast<unsigned>(variant), wishes).choose();
}

}  // namespace weft::detail
