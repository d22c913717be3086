#include "cpu/fft/lane_twiddle.hpp"

#include <cmath>

#include "base/arithmetic.hpp"
#include "cpu/memory/reals.hpp"

namespace weft::detail::cpu {

LaneTwiddle::LaneTwiddle(const Transform& transform, Index results, const Kernels& kernels)
    : kernels_(kernels),
      roots_(transform.twiddle_length),
      inverse_(transform.direction == Direction::backward),
      results_(results),
      fine_count_(static_cast<Index>(std::ceil(std::sqrt(results)))),
      coarse_count_(ceil_div(results, fine_count_)) {}

// Number i holds the factors of result `i * stride`.
template <class T>
void LaneTwiddle::fill(T* numbers, Index count, Index stride, Index first, Index step) const {
  const Index lanes = kernels_.lanes;
  for (int lane = 0; lane < lanes; ++lane) {
    const Index advance = roots_.product(first + kernels_.line_in(lane) * step, stride);
    Index angle = 0;
    for (Index i = 0; i < count; ++i) {
      const std::complex<double> root = roots_[angle];
      numbers[2 * i * lanes + lane] = static_cast<T>(root.real());
      numbers[(2 * i + 1) * lanes + lane] = static_cast<T>(inverse_ ? -root.imag() : root.imag());
      angle = roots_.sum(angle, advance);
    }
  }
}

void LaneTwiddle::apply(std::byte* group, const Cell* cells, Index first, Index step,
                        std::byte* work) const {
  std::byte* fine = work + coarse_count_ * 2 * kernels_.cell_bytes();
  with_real(kernels_.precision, [&]<class T>(T) {
    fill(reinterpret_cast<T*>(work), coarse_count_, fine_count_, first, step);
    fill(reinterpret_cast<T*>(fine), fine_count_, 1, first, step);
  });
  kernels_.twiddle(group, cells, results_, work, fine, fine_count_);
}

}  // namespace weft::detail::cpu
