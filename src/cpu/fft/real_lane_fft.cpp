#include "cpu/fft/real_lane_fft.hpp"

#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "base/roots.hpp"
#include "cpu/fft/factoring.hpp"
#include "cpu/fft/rough_fft.hpp"

namespace weft::detail::cpu {

RealLaneFft::RealLaneFft(const Kernels& kernels, Index length, bool inverse)
    : kernels_(kernels),
      inverse_(inverse),
      radix_(Factoring(kernels).real_lanes(length).radix),
      fft_(shared_lane_fft(kernels, length / radix_)),
      block_bytes_(fft_->bytes() + (fft_->bytes() % 1024 == 0 ? cache_line : 0)),
      matrix_(odd_level_matrix(kernels, radix_)),
      twiddles_(kernels.precision),
      signs_(kernels.copy, kernels),
      zeros_(kernels.zero, kernels),
      sample_zeros_(kernels.zero, kernels) {
  const RootTable roots(length);
  for (Index j = 0; j < fft_->length(); ++j) {
    cells_.push_back(inverse ? fft_->output_cell(j, true) : fft_->input_cell(j));
    for (Index q = 1; 2 * q < radix_; ++q) {
      twiddles_.push_back(inverse ? std::conj(roots[j * q]) : roots[j * q]);
    }
  }
  add_steps(length);
}

void RealLaneFft::add_steps(Index length) {
  const auto imaginary = static_cast<Cell>(kernels_.cell_bytes());
  for (Index k = 1; 2 * k < length; ++k) {
    const Cell cell = mode_cell(k) + imaginary;
    if (2 * (k % radix_) > radix_) signs_.add(cell, cell, -1.0);
  }
  zeros_.pairs.push_back({0, mode_cell(0) + imaginary});
  if (inverse_) signs_.add(mode_cell(0), mode_cell(0), 0.5);
  for (Index k = fft_->length() / 2 + 1; inverse_ && k < fft_->length(); ++k) {
    zeros_.pairs.push_back({0, spectral_cell(k)});
    zeros_.pairs.push_back({0, spectral_cell(k) + imaginary});
  }
  if (inverse_ || radix_ > 1) return;
  for (const Cell cell : cells_) sample_zeros_.pairs.push_back({0, cell + imaginary});
}

Cell RealLaneFft::sample_cell(Index j) const {
  const Index leg = j / fft_->length();
  const Index offset =
      2 * leg < radix_ ? leg * block_bytes_ : (radix_ - leg) * block_bytes_ + kernels_.cell_bytes();
  return static_cast<Cell>(offset + cells_[j % fft_->length()]);
}

Cell RealLaneFft::mode_cell(Index k) const {
  if (2 * (k % radix_) > radix_) k = radix_ * fft_->length() - k;
  return static_cast<Cell>(k % radix_ * block_bytes_ + spectral_cell(k / radix_));
}

void RealLaneFft::run(const Tile& tile, Lookahead& ahead) const {
  const OddLevel level{radix_ / 2, fft_->length(), block_bytes_, matrix_.data(), twiddles_.data()};
  // Short blocks go through the FFT together.
  const Index blocks = level.pairs + 1;
  const Index step = std::max<Index>((16 << 10) / block_bytes_, 1);
  const auto fix_modes = [&] {
    signs_.run(tile);
    zeros_.run(tile);
  };
  inverse_ ? fix_modes() : sample_zeros_.run(tile);
  for (Index group = 0; group < tile.groups; ++group) {
    std::byte* data = tile.data + group * tile.group_bytes;
    if (radix_ > 1 && !inverse_) kernels_.real_level[0].in_group(data, level, cells_.data(), ahead);
    for (Index block = 0; block < blocks; block += step) {
      fft_->run({data + block * block_bytes_, block_bytes_, std::min(step, blocks - block), 0},
                ahead);
    }
    if (radix_ > 1 && inverse_) kernels_.real_level[1].in_group(data, level, cells_.data(), ahead);
  }
  if (!inverse_) fix_modes();
}

std::string RealLaneFft::describe() const {
  if (radix_ == 1) return fft_->describe();
  return concat("real radix ", radix_, fft_->length() > 1 ? ", then " + fft_->describe() : "");
}

}  // namespace weft::detail::cpu
