#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cpu/memory/reals.hpp"

namespace weft::detail::cpu {

class RoughFft;

/// The forward FFT of any length, in place in each group of a tile. Levels of codelets come first,
/// and then a `RoughFft` for any prime factors that they lack. Its results lie in digit-reversed
/// order, and its levels are padded against cache aliasing.
class LaneFft {
 public:
  /// It scales only what it reads from rows. For `largest_radix`, see `Factoring::radices`.
  LaneFft(const Kernels& kernels, Index length, double scale, int largest_radix);

  Index length() const { return std::ssize(cells_); }
  /// What it takes of a group.
  Index bytes() const { return bytes_; }
  /// For one group.
  Index legs() const { return length() * std::max<Index>(std::ssize(levels_), 1); }
  /// From the first level to the last, and whether those levels are all.
  const std::vector<int>& radices() const { return radices_; }
  bool smooth() const { return !rough_; }
  std::string describe() const;

  Cell input_cell(Index j) const { return cells_[places_[j]]; }
  /// An inverse is the forward transform with its results in reverse.
  Cell output_cell(Index k, bool inverse) const { return result_cells_[output_row(k, inverse)]; }
  /// Where an element belongs in a table of `Rows`.
  Index input_row(Index j) const { return input_rows_[j]; }
  Index output_row(Index k, bool inverse) const {
    return output_rows_[inverse && k > 0 ? length() - k : k];
  }

  /// If rows have a table, the first level reads them, or the last writes them. With `across`,
  /// those levels take each butterfly through all groups, and so use the whole width of a row at
  /// once. They then prefetch the next butterfly's rows in place of the next tile's.
  void run(const Tile& tile, const Rows& from, const Rows& to, bool across, Lookahead& ahead) const;
  void run(const Tile& tile, Lookahead& ahead) const { run(tile, {}, {}, false, ahead); }

  /// Where the legs of a butterfly lie in a group.
  struct Legs {
    Index first;
    Index stride;
  };
  /// One butterfly of the first level in all groups, or one of the last. See `Codelets::to_rows`.
  void read_butterfly(const Tile& tile, Index number, Legs legs, const Rows& from, bool across,
                      Lookahead& ahead) const;
  void write_butterfly(const Tile& tile, Index number, Legs legs, const Rows& to,
                       Lookahead& ahead) const;

 private:
  struct Level {
    int radix;
    const Codelets* codelets;
    Index per_block;
    Index leg_bytes;
    std::vector<Cell> cells;
    /// Empty by Good's mapping.
    Reals twiddles;

    Butterflies blocks(Index first, Index count) const {
      return {count, per_block, cells.data() + first * per_block, leg_bytes, twiddles.data()};
    }
  };

  /// Where the last level writes, if not in the tile.
  struct Output {
    const Rows& rows;
    bool across;
  };

  const std::byte* first_twiddles() const {
    return (scale_ != 1 ? scaled_twiddles_ : levels_.front().twiddles).data();
  }
  void add_level(int radix, Index length, std::vector<Index>& elements);
  Rows rows_from(const Rows& rows, Index first, int radix, bool across) const;
  void read(const Tile& tile, const Rows& from, bool across, Lookahead& ahead) const;
  void write_blocks(const Tile& tile, Index first, Index count, Output to, Lookahead& ahead) const;
  void copy_to_rows(const Tile& tile, const Rows& to, Lookahead& ahead) const;
  void run_one_level(const Tile& tile, const Rows& from, const Rows& to, Lookahead& ahead) const;
  void run_blocks(const Tile& tile, std::size_t level, Index first_block, Index blocks, Output to,
                  Lookahead& ahead) const;
  void run_rough(const Tile& tile, Index first_block, Index blocks, Lookahead& ahead) const;

  const Kernels& kernels_;
  std::vector<int> radices_;
  std::vector<Level> levels_;
  std::shared_ptr<const RoughFft> rough_;
  /// The cell of each place before the transform, and after it.
  std::vector<Cell> cells_;
  std::vector<Cell> result_cells_;
  /// For each element of the input.
  std::vector<std::int32_t> places_;
  std::vector<std::int32_t> input_rows_;
  /// For each result. The row is also its place.
  std::vector<std::int32_t> output_rows_;
  Index bytes_;
  double scale_;
  /// Those of the first level times the scale, unless that is 1.
  Reals scaled_twiddles_;
};

std::shared_ptr<const LaneFft> shared_lane_fft(const Kernels& kernels, Index length,
                                               double scale = 1, int largest_radix = max_radix);

}  // namespace weft::detail::cpu
