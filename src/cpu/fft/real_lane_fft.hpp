#pragma once

#include "cpu/fft/lane_fft.hpp"
#include "cpu/fft/pair_step.hpp"

namespace weft::detail::cpu {

/// The real core of a `Reduction`, in place in each group of a tile: a real `OddLevel`, and a
/// complex FFT of each of its blocks. No lane meets another, so one line cannot spoil the next.
class RealLaneFft {
 public:
  RealLaneFft(const Kernels& kernels, Index length, bool inverse);

  Index bytes() const { return (radix_ / 2 + 1) * block_bytes_; }
  Index legs() const {
    return (radix_ / 2 + 1) * (fft_->legs() + (radix_ > 1 ? fft_->length() : 0));
  }
  std::string describe() const;

  Cell sample_cell(Index j) const;
  /// Of the real part, which the imaginary one follows.
  Cell mode_cell(Index k) const;

  void run(const Tile& tile, Lookahead& ahead) const;

 private:
  /// In a block, on the side of the modes.
  Cell spectral_cell(Index k) const {
    return inverse_ ? fft_->input_cell(k) : fft_->output_cell(k, false);
  }
  void add_steps(Index length);

  const Kernels& kernels_;
  bool inverse_;
  int radix_;
  std::shared_ptr<const LaneFft> fft_;
  Index block_bytes_;
  /// In a block, on the side of the samples.
  std::vector<Cell> cells_;
  Reals matrix_;
  Reals twiddles_;
  /// On the side of the modes.
  PairStep signs_;
  PairStep zeros_;
  /// For a forward FFT without a level: the imaginary parts of its samples.
  PairStep sample_zeros_;
};

}  // namespace weft::detail::cpu
