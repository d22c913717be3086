#pragma once

#include "cpu/fft/lane_fft.hpp"

namespace weft::detail::cpu {

/// The twiddles between the columns and the rows of a line that is transformed as a matrix. Beyond
/// a size that stays in the L1 cache they are kept as two factors, in a fraction of the room.
class MatrixTwiddles {
 public:
  /// Both extents are at least the lanes, or half of them for a pair of lines. The twiddles hold
  /// `scale` too.
  MatrixTwiddles(const Kernels& kernels, Index rows, Index columns, bool inverse, double scale);

  /// It transforms the columns.
  const LaneFft& column_fft() const { return *fft_; }
  /// For a group of columns. The last may overlap the one before.
  Squares squares(Index group) const {
    return {cells_.data(), std::ssize(cells_), fine_.data() + group * fine_bytes_,
            coarse_bytes_ > 0 ? coarse_.data() + group * coarse_bytes_ : nullptr};
  }

 private:
  std::shared_ptr<const LaneFft> fft_;
  std::vector<Cell> cells_;
  Reals fine_;
  Reals coarse_;
  /// For each group.
  Index fine_bytes_;
  Index coarse_bytes_;
};

}  // namespace weft::detail::cpu
