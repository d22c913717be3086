#pragma once

#include "cpu/fft/lane_fft.hpp"
#include "cpu/fft/pair_step.hpp"

namespace weft::detail::cpu {

/// The matrix of an `OddLevel`.
Reals odd_level_matrix(const Kernels& kernels, int radix);

/// The forward FFT of a length whose prime factors have no codelets, in place in each group of a
/// tile. A small prime factor is an `OddLevel`. The rest is a cyclic convolution: Rader's, of one
/// point less, or else Bluestein's.
class RoughFft {
 public:
  RoughFft(const Kernels& kernels, Index length);

  Index bytes() const { return bytes_; }
  Cell input_cell(Index j) const { return input_cells_[j]; }
  Cell output_cell(Index k) const { return output_cells_[k]; }
  std::string describe() const;

  void run(const Tile& tile, Lookahead& ahead) const;

 private:
  using Factors = std::vector<std::complex<double>>;

  void add_level(Index length);
  void add_rader(Index length);
  void add_bluestein(Index length);
  /// Multiplies the results of the first FFT, and moves them to where the second reads them.
  void add_product(const Factors& spectrum);

  const Kernels& kernels_;
  Index bytes_ = 0;
  /// Of the level, or 1 if this is a convolution.
  int radix_;
  Reals matrix_;
  /// The first leg of each of its butterflies, and the FFT of each of its blocks, if any is left.
  std::vector<Cell> level_cells_;
  std::shared_ptr<const RoughFft> rest_;
  bool rader_;
  std::shared_ptr<const LaneFft> fft_;
  std::vector<Cell> input_cells_;
  std::vector<Cell> output_cells_;
  /// Around the two FFTs.
  std::vector<PairStep> before_;
  std::vector<PairStep> between_;
  std::vector<PairStep> after_;
};

}  // namespace weft::detail::cpu
