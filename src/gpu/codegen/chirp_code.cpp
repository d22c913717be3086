#include "gpu/codegen/chirp_code.hpp"

#include <algorithm>

#include "cpu/runners.hpp"
#include "weft/memory.hpp"

namespace weft::detail {
namespace {

using Line = std::vector<std::complex<double>>;

Line chirp_of(Index length, int sign) {
  const RootTable roots(2 * length);
  Line chirp(length);
  for (Index m = 0; m < length; ++m) {
    const std::complex<double> root = roots[roots.product(m, m)];
    chirp[m] = sign < 0 ? root : conj(root);
  }
  return chirp;
}

/// The forward FFT over the length, on the CPU and in place.
void take_mean_spectrum(Line& line) {
  const Index length = std::ssize(line);
  const Box box = Box::of_shape({1, length});
  const Transform transform{
      1, Kind::fft, Direction::forward, length, length, length, 1 / static_cast<double>(length)};
  const Piece piece{box, {length, 1}, Space::output};
  const Stage stage{ElementType::float64,
                    box,
                    ElementType::complex128,
                    {piece},
                    {{transform, box, ElementType::complex128}},
                    {piece}};
  const auto runner = cpu::make_runner(stage, {}, cpu::make_own_method);
  const auto scratch = allocate(runner->scratch_bytes(), Device::cpu);
  runner->run({.output = reinterpret_cast<std::byte*>(line.data()),
               .scratch = static_cast<std::byte*>(scratch.get())});
}

}  // namespace

int add_chirp_table(KernelBuilder& builder, Index length, int sign) {
  return builder.add_complex_table(chirp_of(length, sign));
}

int add_filter_table(KernelBuilder& builder, UsedPoints used, int sign, Index total) {
  const Line chirp = chirp_of(used.length(), -sign);
  Line filter(total);
  std::copy_n(chirp.begin(), used.outputs, filter.begin());
  std::copy_n(chirp.begin() + 1, used.inputs - 1, filter.rbegin());
  take_mean_spectrum(filter);
  return builder.add_complex_table(filter);
}

}  // namespace weft::detail
