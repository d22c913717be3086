#pragma once

#include "cpu/fft/lane_fft.hpp"

namespace weft::detail::cpu {

/// Streams tile after tile through an FFT of two levels, so that memory is read and written at the
/// same time. The last level of a tile takes turns with the first level of the next, which moves
/// into the cells that were just read and so finds them in the L1 cache.
///
/// A group is a square of numbers. The first level fills its columns and the last reads its rows,
/// or the other way round in every second tile.
class Relay {
 public:
  static bool suits(const LaneFft& fft) { return fft.radices().size() == 2 && fft.smooth(); }

  Relay(const LaneFft& fft, const Kernels& kernels);

  Index group_bytes() const { return group_bytes_; }

  /// Writes the tile that `ahead` holds, if any, and leaves it this one. The table of `to` must
  /// last until that is written too. For `across`, see `LaneFft::run`.
  void run(const Tile& tile, const Rows& from, const Rows& to, bool across, Lookahead& ahead) const;
  /// Only writes it.
  void finish(Lookahead& ahead) const;

 private:
  void write_block(Index block, Lookahead& ahead) const;

  const LaneFft& fft_;
  /// The butterflies of the first level, and of the last.
  Index starts_;
  Index blocks_;
  /// Along a row of the square, and along a column.
  std::array<Index, 2> strides_;
  Index group_bytes_;
};

}  // namespace weft::detail::cpu
