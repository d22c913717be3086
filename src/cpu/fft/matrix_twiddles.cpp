#include "cpu/fft/matrix_twiddles.hpp"

#include "base/arithmetic.hpp"
#include "base/roots.hpp"

namespace weft::detail::cpu {

MatrixTwiddles::MatrixTwiddles(const Kernels& kernels, Index rows, Index columns, bool inverse,
                               double scale)
    : fft_(shared_lane_fft(kernels, rows)), fine_(kernels.precision), coarse_(kernels.precision) {
  cells_.reserve(rows);
  for (Index k = 0; k < rows; ++k) cells_.push_back(fft_->output_cell(k, inverse));
  constexpr Index whole_bytes = 8 << 10;
  const Index lanes = kernels.lanes;
  const Index side = std::min(columns, lanes);
  const bool whole = rows * std::max(columns, lanes) * 2 * kernels.real_bytes <= whole_bytes;
  const Index fine_count = whole ? rows : side;
  const Index coarse_count = whole ? 0 : ceil_div(rows, side);
  fine_bytes_ = fine_count * kernels.number_bytes();
  coarse_bytes_ = coarse_count * kernels.number_bytes();
  fine_.reserve(2 * fine_count * round_up(columns, lanes));
  coarse_.reserve(2 * coarse_count * round_up(columns, lanes));
  const RootTable roots(rows * columns);
  for (Index start = 0; start < columns; start += lanes) {
    const Index first = std::min(start, columns - side);
    const auto add = [&](Reals& table, Index k, double factor) {
      table.push_number(kernels, [&](int line) {
        const std::complex<double> root = roots[k * (first + (line & (side - 1)))] * factor;
        return inverse ? std::conj(root) : root;
      });
    };
    for (Index k = 0; k < fine_count; ++k) add(fine_, k, scale);
    for (Index i = 0; i < coarse_count; ++i) add(coarse_, std::min(i * side, rows - side), 1);
  }
}

}  // namespace weft::detail::cpu
