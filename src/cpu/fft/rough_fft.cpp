#include "cpu/fft/rough_fft.hpp"

#include <utility>

#include "base/fail.hpp"
#include "base/roots.hpp"
#include "cpu/fft/factoring.hpp"
#include "cpu/fft/shared_tables.hpp"

namespace weft::detail::cpu {
namespace {

/// The FFT of `values` over their count, in double precision.
std::vector<std::complex<double>> spectrum_of(std::vector<std::complex<double>> values) {
  const Kernels& kernels = kernels_for(ElementType::float64);
  const auto fft = shared_lane_fft(kernels, std::ssize(values));
  std::vector<double> group(fft->bytes() / sizeof(double));
  for (Index j = 0; j < fft->length(); ++j) {
    double* cell = &group[fft->input_cell(j) / sizeof(double)];
    cell[0] = values[j].real();
    cell[kernels.lanes] = values[j].imag();
  }
  Lookahead none;
  fft->run({reinterpret_cast<std::byte*>(group.data()), 0, 1, 1}, none);
  for (Index k = 0; k < fft->length(); ++k) {
    const double* cell = &group[fft->output_cell(k, false) / sizeof(double)];
    values[k] = std::complex(cell[0], cell[kernels.lanes]) / static_cast<double>(fft->length());
  }
  return values;
}

/// Those of a generator modulo a prime: every number from 1 to `prime` - 1, once.
std::vector<Index> generator_powers(Index prime) {
  std::vector<Index> powers;
  for (Index base = 2; std::ssize(powers) < prime - 1; ++base) {
    powers = {1};
    for (Index power = base; power != 1; power = power * base % prime) powers.push_back(power);
  }
  return powers;
}

}  // namespace

Reals odd_level_matrix(const Kernels& kernels, int radix) {
  std::vector<std::complex<double>> roots;
  roots.reserve(radix);
  for (int k = 0; k < radix; ++k) {
    roots.emplace_back(2 * k < radix ? std::complex<double>(unit_root(k, radix))
                                     : std::conj(roots[radix - k]));
  }
  Reals matrix(kernels.precision);
  matrix.reserve(radix * radix / 2);
  for (int q = 1; 2 * q < radix; ++q) {
    for (int t = 1; 2 * t < radix; ++t) matrix.push_back(roots[q * t % radix]);
  }
  return matrix;
}

RoughFft::RoughFft(const Kernels& kernels, Index length)
    : kernels_(kernels),
      radix_(small_prime_factor(length)),
      matrix_(odd_level_matrix(kernels, radix_)),
      rader_(suits_rader(length)),
      input_cells_(length),
      output_cells_(length) {
  if (radix_ > 1) {
    add_level(length);
    return;
  }
  fft_ =
      shared_lane_fft(kernels, rader_ ? length - 1 : Factoring(kernels).lane_convolution(length));
  bytes_ = fft_->bytes() + (rader_ ? kernels.number_bytes() : 0);
  rader_ ? add_rader(length) : add_bluestein(length);
}

// The radix and the rest are coprime, and so need no twiddles, by Good's mapping.
void RoughFft::add_level(Index length) {
  const Index count = length / radix_;
  if (count > 1) rest_ = shared_tables<RoughFft>(kernels_, count);
  const Index block_bytes = rest_ ? rest_->bytes() : kernels_.number_bytes();
  bytes_ = radix_ * block_bytes;
  for (Index j = 0; j < count; ++j) {
    level_cells_.push_back(rest_ ? rest_->input_cell(j) : 0);
    for (Index leg = 0; leg < radix_; ++leg) {
      input_cells_[(leg * count + j * radix_) % length] =
          static_cast<Cell>(leg * block_bytes + level_cells_[j]);
    }
  }
  for (Index k = 0; k < length; ++k) {
    output_cells_[k] =
        static_cast<Cell>(k % radix_ * block_bytes + (rest_ ? rest_->output_cell(k % count) : 0));
  }
}

// With a generator g, result g⁻ᵐ is x₀ plus term m of the convolution of x[gʲ] with the roots g⁻ʲ.
void RoughFft::add_rader(Index length) {
  const Index period = length - 1;
  const std::vector<Index> powers = generator_powers(length);
  const RootTable roots(length);
  Factors kernel;
  for (Index j = 0; j < period; ++j) {
    const Index inverse = powers[j == 0 ? 0 : period - j];
    input_cells_[powers[j]] = fft_->input_cell(j);
    output_cells_[inverse] = fft_->output_cell(j, true);
    kernel.push_back(roots[inverse]);
  }
  input_cells_[0] = output_cells_[0] = static_cast<Cell>(fft_->bytes());
  // The roots add up to -1, and x₀ reaches all results through the convolution's mean.
  between_.emplace_back(kernels_.add_pair, kernels_)
      .add(fft_->output_cell(0, false), input_cells_[0], -1 / static_cast<double>(period));
  Factors spectrum = spectrum_of(std::move(kernel));
  // These are Gauss sums, whose known magnitude takes out half of their rounding error.
  const double square = static_cast<double>(length) / static_cast<double>(period * period);
  for (std::complex<double>& factor : spectrum) factor *= 1.5 - std::norm(factor) / (2 * square);
  spectrum[0] = 1;
  add_product(spectrum);
}

void RoughFft::add_bluestein(Index length) {
  const Index padded = fft_->length();
  const RootTable roots(2 * length);
  PairStep first(kernels_.rotate, kernels_);
  PairStep zeros(kernels_.zero, kernels_);
  PairStep last(kernels_.rotate, kernels_);
  Factors kernel(padded);
  for (Index j = 0; j < length; ++j) {
    const std::complex<double> chirp = roots[roots.product(j, j)];
    kernel[j] = kernel[(padded - j) % padded] = std::conj(chirp);
    input_cells_[j] = fft_->input_cell(j);
    output_cells_[j] = fft_->output_cell(j, true);
    first.add(input_cells_[j], input_cells_[j], chirp);
    last.add(output_cells_[j], output_cells_[j], chirp);
  }
  for (Index j = length; j < padded; ++j) {
    zeros.pairs.push_back({0, fft_->input_cell(j)});
    zeros.pairs.push_back({0, static_cast<Cell>(fft_->input_cell(j) + kernels_.cell_bytes())});
  }
  before_ = {std::move(first), std::move(zeros)};
  after_ = {std::move(last)};
  add_product(spectrum_of(std::move(kernel)));
}

void RoughFft::add_product(const Factors& spectrum) {
  const Index unit = kernels_.cell_bytes();
  // The result that each cell holds, until it is listed.
  std::vector<Index> results(fft_->bytes() / unit, -1);
  for (Index k = 0; k < fft_->length(); ++k) results[fft_->output_cell(k, false) / unit] = k;
  PairStep& step = between_.emplace_back(kernels_.rotate, kernels_);
  for (Index start = 0; start < std::ssize(results); ++start) {
    for (Index cell = start; results[cell] >= 0;) {
      const Index k = std::exchange(results[cell], -1);
      step.add(fft_->output_cell(k, false), fft_->input_cell(k), spectrum[k]);
      cell = fft_->input_cell(k) / unit;
    }
  }
}

void RoughFft::run(const Tile& tile, Lookahead& ahead) const {
  if (radix_ > 1) {
    const OddLevel level{radix_ / 2, std::ssize(level_cells_), bytes_ / radix_, matrix_.data(),
                         nullptr};
    for (Index group = 0; group < tile.groups; ++group) {
      std::byte* data = tile.data + group * tile.group_bytes;
      kernels_.complex_level(data, level, level_cells_.data(), ahead);
      for (int leg = 0; rest_ && leg < radix_; ++leg) {
        rest_->run({data + leg * level.block_bytes, 0, 1, 0}, ahead);
      }
    }
    return;
  }
  for (const PairStep& step : before_) step.run(tile);
  fft_->run(tile, ahead);
  for (const PairStep& step : between_) step.run(tile);
  fft_->run(tile, ahead);
  for (const PairStep& step : after_) step.run(tile);
}

std::string RoughFft::describe() const {
  if (radix_ > 1) return concat("sums of ", radix_, rest_ ? ", then " + rest_->describe() : "");
  return concat(rader_ ? "Rader on " : "Bluestein on ", fft_->length(), ", ", fft_->describe());
}

}  // namespace weft::detail::cpu
