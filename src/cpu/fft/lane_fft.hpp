#pragma once

#include <string>
#include <vector>

#include "cpu/kernels.hpp"
#include "cpu/memory/reals.hpp"

namespace weft::detail::cpu {

/// The forward FFT of a smooth length, in place in each group of a tile. Its results lie in
/// digit-reversed order, and its levels are padded against cache aliasing.
class LaneFft {
 public:
  /// It takes `bytes()` of a group, from `base` on. It scales only what it reads from rows.
  LaneFft(Index length, const Kernels& kernels, Index base = 0, double scale = 1);

  Index length() const { return static_cast<Index>(cells_.size()); }
  Index bytes() const { return bytes_; }
  int levels() const { return static_cast<int>(levels_.size()); }
  /// In one group.
  Index legs() const { return length() * levels(); }
  std::string describe() const;

  Cell input_cell(Index j) const { return cells_[places_[j]]; }
  /// An inverse is the forward transform with its results in reverse.
  Cell output_cell(Index k, bool inverse) const { return cells_[output_row(k, inverse)]; }

  /// If rows have a table, the first level reads them, or the last writes them.
  void run(const Tile& tile, const Rows& from, const Rows& to, Lookahead& ahead) const;
  /// The same in three parts. The ends take each butterfly through all groups, and so use the whole
  /// width of a row at once.
  void read_across(const Tile& tile, Rows from, Lookahead& ahead) const;
  void run_between(const Tile& tile, bool first_done, bool last_left, Lookahead& ahead) const;
  void write_across(const Tile& tile, Rows to, Lookahead& ahead) const;

  /// Whether the first level can read memory, and the last write it.
  bool reads_rows() const { return levels() > 0 && levels_.front().kernels.from_rows != nullptr; }
  bool writes_rows() const { return levels() > 0 && levels_.back().kernels.to_rows != nullptr; }
  /// Where an element belongs in a table of `Rows`.
  Index input_row(Index j) const;
  Index output_row(Index k, bool inverse) const;

 private:
  struct Level {
    int radix;
    RadixKernels kernels;
    Index per_block;
    Index leg_bytes;
    bool twiddled;
    std::vector<Cell> cells;
    Reals twiddles;

    Butterflies blocks(Index first, Index count) const {
      // The first butterfly of a block has no twiddles.
      return {twiddled ? count : count * per_block, twiddled ? per_block : 1,
              cells.data() + first * per_block, leg_bytes, twiddles.data()};
    }
  };

  Butterflies first_butterflies(Index first, Index count) const;
  void run_blocks(const Tile& tile, int level, int end, Index first_block, Index blocks,
                  const Rows& to, Lookahead& ahead) const;

  std::vector<Level> levels_;
  /// The cell of each place, and the place of each element of the input.
  std::vector<Cell> cells_;
  std::vector<std::int32_t> places_;
  Index bytes_;
  Index real_bytes_;
  double scale_;
  /// Those of the first level, times the scale.
  Reals scaled_twiddles_;
};

}  // namespace weft::detail::cpu
