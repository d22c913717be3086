#include "cpu/fft/lane_fft.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/roots.hpp"
#include "cpu/fft/radices.hpp"

namespace weft::detail::cpu {
namespace {

/// What can stay in the L1 cache from one level to the next.
constexpr Index resident_bytes = 26 << 10;

}  // namespace

LaneFft::LaneFft(Index length, const Kernels& kernels, Index base, double scale)
    : cells_{static_cast<Cell>(base)},
      bytes_(2 * kernels.cell_bytes()),
      real_bytes_(kernels.real_bytes),
      scale_(scale),
      scaled_twiddles_(kernels.precision) {
  std::vector<int> radices = choose_radices(length, kernels);
  std::reverse(radices.begin(), radices.end());
  // The element that starts in each place, for the levels so far.
  std::vector<Index> elements{0};
  for (const int radix : radices) {
    if (bytes_ % 1024 == 0) bytes_ += cache_line;
    const Index per_block = this->length();
    const Index span = per_block * radix;
    const bool twiddled = needs_twiddles(radix, per_block);
    Level level{radix, kernels.radix[radix],    per_block, bytes_, twiddled,
                {},    Reals(kernels.precision)};
    for (Index& element : elements) {
      for (int leg = 1; leg < radix; ++leg) {
        const Root root = twiddled ? unit_root(element * leg, span) : 1;
        if (twiddled) level.twiddles.push_back(root);
        if (span == length) scaled_twiddles_.push_back(root * static_cast<long double>(scale));
      }
      if (!twiddled) element *= radix;
    }
    for (int leg = 1; leg < radix; ++leg) {
      for (Index j = 0; j < per_block; ++j) {
        cells_.push_back(static_cast<Cell>(cells_[j] + leg * bytes_));
        elements.push_back((elements[j] + leg * per_block) % span);
      }
    }
    levels_.insert(levels_.begin(), std::move(level));
    bytes_ *= radix;
  }
  places_.resize(length);
  for (Index place = 0; place < length; ++place)
    places_[elements[place]] = static_cast<std::int32_t>(place);
  for (Level& level : levels_) {
    for (Index first = 0; first < length; first += level.per_block * level.radix) {
      level.cells.insert(level.cells.end(), &cells_[first], &cells_[first] + level.per_block);
    }
  }
}

Butterflies LaneFft::first_butterflies(Index first, Index count) const {
  const Level& level = levels_.front();
  const auto* twiddles = static_cast<const std::byte*>(scaled_twiddles_.data()) +
                         first * 2 * (level.radix - 1) * real_bytes_;
  return {1, count, &level.cells[first], level.leg_bytes,
          level.twiddled || scale_ != 1 ? twiddles : nullptr};
}

std::string LaneFft::describe() const {
  std::string text;
  for (const Level& level : levels_) text += concat(text.empty() ? "radix " : "x", level.radix);
  return text.empty() ? "no butterflies" : text;
}

Index LaneFft::input_row(Index j) const {
  const Level& level = levels_.front();
  return places_[j] % level.per_block * level.radix + places_[j] / level.per_block;
}

Index LaneFft::output_row(Index k, bool inverse) const {
  if (inverse && k > 0) k = length() - k;
  Index row = 0;
  for (const Level& level : levels_) {
    row += k % level.radix * level.per_block;
    k = level.twiddled ? k / level.radix : k % level.per_block;
  }
  return row;
}

void LaneFft::run(const Tile& tile, const Rows& from, const Rows& to, Lookahead& ahead) const {
  if (levels_.empty()) return;
  if (from.rows == nullptr) return run_blocks(tile, 0, levels(), 0, 1, to, ahead);
  const Level& level = levels_.front();
  level.kernels.from_rows(tile, first_butterflies(0, level.per_block), from, scale_, ahead);
  run_blocks(tile, 1, levels(), 0, level.radix, to, ahead);
}

void LaneFft::read_across(const Tile& tile, Rows from, Lookahead& ahead) const {
  const Level& level = levels_.front();
  for (Index j = 0; j < level.per_block; ++j, from.rows += level.radix) {
    level.kernels.from_rows(tile, first_butterflies(j, 1), from, scale_, ahead);
  }
}

void LaneFft::run_between(const Tile& tile, bool first_done, bool last_left,
                          Lookahead& ahead) const {
  run_blocks(tile, first_done ? 1 : 0, levels() - (last_left ? 1 : 0), 0,
             first_done ? levels_.front().radix : 1, {}, ahead);
}

void LaneFft::write_across(const Tile& tile, Rows to, Lookahead& ahead) const {
  const Level& level = levels_.back();
  for (Index block = 0; block < std::ssize(level.cells); ++block, to.rows += level.radix) {
    level.kernels.to_rows(tile, level.blocks(block, 1), to, ahead);
  }
}

// Depth first, so that a long line leaves the L1 cache only for its top levels.
void LaneFft::run_blocks(const Tile& tile, int level, int end, Index first_block, Index blocks,
                         const Rows& to, Lookahead& ahead) const {
  if (level >= end) return;
  const Level& here = levels_[level];
  if (level + 1 == end) {
    const Butterflies last = here.blocks(first_block, blocks);
    if (to.rows == nullptr) return here.kernels.in_place(tile, last, ahead);
    Rows rows = to;
    rows.rows += first_block * here.radix;
    return here.kernels.to_rows(tile, last, rows, ahead);
  }
  const Index block_bytes = here.leg_bytes * here.radix * tile.groups;
  const Index step = blocks * block_bytes <= resident_bytes
                         ? blocks
                         : std::max<Index>(resident_bytes / block_bytes, 1);
  for (Index done = 0; done < blocks; done += step) {
    const Index first = first_block + done;
    const Index count = std::min(step, blocks - done);
    here.kernels.in_place(tile, here.blocks(first, count), ahead);
    run_blocks(tile, level + 1, end, first * here.radix, count * here.radix, to, ahead);
  }
}

}  // namespace weft::detail::cpu
