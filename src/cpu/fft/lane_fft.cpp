#include "cpu/fft/lane_fft.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/fail.hpp"
#include "base/roots.hpp"
#include "cpu/fft/factoring.hpp"
#include "cpu/fft/half_groups.hpp"
#include "cpu/fft/rough_fft.hpp"
#include "cpu/fft/shared_tables.hpp"

namespace weft::detail::cpu {
namespace {

/// What can stay in the L1 cache from one level to the next.
constexpr Index resident_bytes = 16 << 10;

}  // namespace

LaneFft::LaneFft(const Kernels& kernels, Index length, double scale, int largest_radix)
    : kernels_(kernels),
      radices_(Factoring(kernels).radices(length, scale != 1, largest_radix)),
      bytes_(kernels.number_bytes()),
      scale_(scale),
      scaled_twiddles_(kernels.precision) {
  // The element that starts in each place, for the levels so far.
  std::vector<Index> elements(rough_part(length));
  elements.reserve(length);
  cells_.reserve(length);
  result_cells_.reserve(length);
  output_rows_.reserve(elements.size());
  if (elements.size() > 1) {
    rough_ = shared_tables<RoughFft>(kernels, std::ssize(elements));
    bytes_ = rough_->bytes();
  }
  for (std::int32_t j = 0; j < std::ssize(elements); ++j) {
    elements[j] = output_rows_.emplace_back(j);
    cells_.push_back(rough_ ? rough_->input_cell(j) : 0);
    result_cells_.push_back(rough_ ? rough_->output_cell(j) : 0);
  }
  std::for_each(radices_.rbegin(), radices_.rend(),
                [&](int radix) { add_level(radix, length, elements); });
  places_.resize(length);
  input_rows_.resize(length);
  const int radix = radices_.empty() ? 1 : radices_.front();
  for (std::int32_t leg = 0, place = 0; leg < radix; ++leg) {
    for (std::int32_t row = leg; row < length; row += radix, ++place) {
      places_[elements[place]] = place;
      input_rows_[elements[place]] = row;
    }
  }
  for (Level& level : levels_) {
    level.cells.reserve(length / level.radix);
    for (Index first = 0; first < length; first += level.per_block * level.radix) {
      level.cells.insert(level.cells.end(), &cells_[first], &cells_[first] + level.per_block);
    }
  }
}

// Puts a level in front of those so far.
void LaneFft::add_level(int radix, Index length, std::vector<Index>& elements) {
  if (bytes_ % 1024 == 0) bytes_ += cache_line;
  const Index per_block = std::ssize(cells_);
  const Index span = per_block * radix;
  Level level{radix, &kernels_.radix[radix], per_block, bytes_, {}, Reals(kernels_.precision)};
  std::optional<RootTable> roots;
  if (needs_twiddles(radix, per_block)) {
    roots.emplace(span);
    level.twiddles.reserve(2 * (span - per_block));
  }
  for (Index& element : elements) {
    for (int leg = 1; leg < radix; ++leg) {
      const std::complex<double> root = roots ? (*roots)[element * leg] : 1;
      if (roots) level.twiddles.push_back(root);
      if (span == length && scale_ != 1) scaled_twiddles_.push_back(root * scale_);
    }
    if (!roots) element *= radix;
  }
  for (int leg = 1; leg < radix; ++leg) {
    for (Index j = 0; j < per_block; ++j) {
      cells_.push_back(static_cast<Cell>(cells_[j] + leg * bytes_));
      result_cells_.push_back(static_cast<Cell>(result_cells_[j] + leg * bytes_));
      const Index element = elements[j] + leg * per_block;
      elements.push_back(element < span ? element : element - span);
    }
  }
  const std::vector<std::int32_t> inner = std::exchange(output_rows_, {});
  output_rows_.reserve(span);
  for (Index quotient = 0, rest = 0; quotient < per_block; ++quotient) {
    for (int leg = 0; leg < radix; ++leg, rest = rest + 1 < per_block ? rest + 1 : 0) {
      output_rows_.push_back(
          static_cast<std::int32_t>(leg * per_block + inner[roots ? quotient : rest]));
    }
  }
  levels_.insert(levels_.begin(), std::move(level));
  bytes_ *= radix;
}

std::string LaneFft::describe() const {
  std::string text;
  for (const Level& level : levels_) text += concat(text.empty() ? "radix " : "x", level.radix);
  if (rough_) text += (text.empty() ? "" : ", then ") + rough_->describe();
  return text.empty() ? "no butterflies" : text;
}

void LaneFft::run(const Tile& tile, const Rows& from, const Rows& to, bool across,
                  Lookahead& ahead) const {
  const bool reads = from.rows != nullptr;
  const bool writes = to.rows != nullptr;
  if (reads && writes && levels_.size() == 1 && !rough_ && scale_ == 1 && !to.stream) {
    return run_one_level(tile, from, to, ahead);
  }
  if (reads) read(tile, from, across, ahead);
  const std::size_t done = reads && !levels_.empty() ? 1 : 0;
  const bool fused = writes && !rough_ && done < levels_.size();
  const Rows none;
  // Main memory takes longer pieces of a row better.
  const Output output{fused ? to : none, across || to.stream};
  run_blocks(tile, done, 0, done > 0 ? levels_.front().radix : 1, output, ahead);
  if (writes && !fused) copy_to_rows(tile, to, ahead);
}

// Those of one butterfly. With `across` they prefetch for the next, and after the last comes the
// next tile's first.
Rows LaneFft::rows_from(const Rows& rows, Index first, int radix, bool across) const {
  Rows part = rows;
  part.rows += first;
  if (!across) return part;
  const bool last = first + radix == length();
  part.lead_rows = last ? -first : radix;
  if (!last) part.lead_bytes = 0;
  return part;
}

void LaneFft::read(const Tile& tile, const Rows& from, bool across, Lookahead& ahead) const {
  if (levels_.empty()) {
    const Butterflies copies{1, length(), cells_.data(), 0, scale_ != 1 ? &scale_ : nullptr};
    return kernels_.radix[1].from_rows(tile, copies, from, scale_, ahead);
  }
  const Level& level = levels_.front();
  if (!across) {
    return level.codelets->from_rows(
        tile, {1, level.per_block, level.cells.data(), level.leg_bytes, first_twiddles()}, from,
        scale_, ahead);
  }
  for (Index j = 0; j < level.per_block; ++j) {
    read_butterfly(tile, j, {level.cells[j], level.leg_bytes}, from, true, ahead);
  }
}

void LaneFft::read_butterfly(const Tile& tile, Index number, Legs legs, const Rows& from,
                             bool across, Lookahead& ahead) const {
  const Level& level = levels_.front();
  const std::byte* twiddles = first_twiddles();
  if (twiddles != nullptr) twiddles += number * 2 * (level.radix - 1) * kernels_.real_bytes;
  const auto cell = static_cast<Cell>(legs.first);
  level.codelets->from_rows(tile, {1, 1, &cell, legs.stride, twiddles},
                            rows_from(from, number * level.radix, level.radix, across), scale_,
                            ahead);
}

void LaneFft::write_butterfly(const Tile& tile, Index number, Legs legs, const Rows& to,
                              Lookahead& ahead) const {
  const Level& level = levels_.back();
  const auto cell = static_cast<Cell>(legs.first);
  level.codelets->to_rows(tile, {1, 1, &cell, legs.stride, nullptr},
                          rows_from(to, number * level.radix, level.radix, true), ahead);
}

void LaneFft::write_blocks(const Tile& tile, Index first, Index count, Output to,
                           Lookahead& ahead) const {
  const Level& level = levels_.back();
  if (!to.across) {
    if (first == 0) return level.codelets->to_rows(tile, level.blocks(0, count), to.rows, ahead);
    Rows rows = to.rows;
    rows.rows += first * level.radix;
    return level.codelets->to_rows(tile, level.blocks(first, count), rows, ahead);
  }
  for (Index block = first; block < first + count; ++block) {
    write_butterfly(tile, block, {level.cells[block], level.leg_bytes}, to.rows, ahead);
  }
}

void LaneFft::copy_to_rows(const Tile& tile, const Rows& to, Lookahead& ahead) const {
  kernels_.radix[1].to_rows(tile, {length(), 1, result_cells_.data(), 0, nullptr}, to, ahead);
}

void LaneFft::run_one_level(const Tile& tile, const Rows& from, const Rows& to,
                            Lookahead& ahead) const {
  const auto between_rows = levels_.front().codelets->between_rows;
  const bool in_place = from.rows[0] + from.offset == to.rows[0] + to.offset;
  if (!in_place || tile.lines == tile.groups * kernels_.lanes) {
    return between_rows(tile.groups, from, to, ahead);
  }
  // The last group would read results of the one before.
  const HalfGroups halves(tile.lines, kernels_);
  if (halves.odd) between_rows(1, halves.single(from), halves.single(to), ahead);
  between_rows(halves.pairs, halves.paired(from), halves.paired(to), ahead);
}

// Depth first, so that a long line leaves the L1 cache only for its top levels.
void LaneFft::run_blocks(const Tile& tile, std::size_t level, Index first_block, Index blocks,
                         Output to, Lookahead& ahead) const {
  if (level == levels_.size()) return run_rough(tile, first_block, blocks, ahead);
  const Level& here = levels_[level];
  if (level + 1 == levels_.size() && !rough_) {
    if (to.rows.rows != nullptr) return write_blocks(tile, first_block, blocks, to, ahead);
    return here.codelets->in_tile(tile, here.blocks(first_block, blocks), ahead);
  }
  const Index block_bytes = here.leg_bytes * here.radix * tile.groups;
  const Index step = blocks * block_bytes <= resident_bytes
                         ? blocks
                         : std::max<Index>(resident_bytes / block_bytes, 1);
  for (Index done = 0; done < blocks; done += step) {
    const Index first = first_block + done;
    const Index count = std::min(step, blocks - done);
    here.codelets->in_tile(tile, here.blocks(first, count), ahead);
    run_blocks(tile, level + 1, first * here.radix, count * here.radix, to, ahead);
  }
}

// The legs of a butterfly of the last level start evenly spaced blocks, which serve as groups.
void LaneFft::run_rough(const Tile& tile, Index first_block, Index blocks, Lookahead& ahead) const {
  if (!rough_) return;
  if (levels_.empty()) return rough_->run(tile, ahead);
  const Level& level = levels_.back();
  const Index step = std::max<Index>(resident_bytes / level.leg_bytes, 1);
  for (Index group = 0; group < tile.groups; ++group) {
    for (Index block = first_block; block < first_block + blocks; block += level.radix) {
      std::byte* data =
          tile.data + group * tile.group_bytes + cells_[block * level.per_block] - cells_[0];
      for (Index leg = 0; leg < level.radix; leg += step) {
        rough_->run(
            {data + leg * level.leg_bytes, level.leg_bytes, std::min(step, level.radix - leg), 0},
            ahead);
      }
    }
  }
}

std::shared_ptr<const LaneFft> shared_lane_fft(const Kernels& kernels, Index length, double scale,
                                               int largest_radix) {
  return shared_tables<LaneFft>(kernels, length, scale, largest_radix);
}

}  // namespace weft::detail::cpu
