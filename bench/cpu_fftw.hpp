#pragma once

#include <fftw3-mpi.h>

#include <complex>
#include <type_traits>

#include "weft/weft.hpp"

/// Calls FFTW's function of the precision `Real`.
#define FFTW_CALL(name, ...)                     \
  [&](auto... arguments) {                       \
    if constexpr (std::is_same_v<Real, float>) { \
      return fftwf_##name(arguments...);         \
    } else {                                     \
      return fftw_##name(arguments...);          \
    }                                            \
  }(__VA_ARGS__)

namespace bench {

/// FFTW-MPI's out-of-place transform with transposed output, on memory from Weft's allocator. A
/// transform from real to real is a DCT-II.
template <class Real, class In, class Out>
class Fftw {
 public:
  /// Only a complex transform can be planned `both_ways`.
  Fftw(const weft::Indices& shape, unsigned effort, bool both_ways = false) {
    const int rank = shape.size();
    const std::vector<std::ptrdiff_t> n(shape.begin(), shape.end());
    allocate(shape);
    auto* const in = raw(input.data());
    auto* const out = raw(output.data());
    const unsigned flags = effort | (rank > 1 ? FFTW_MPI_TRANSPOSED_OUT : 0);
    if constexpr (std::is_same_v<Out, Real>) {
      const std::vector<fftw_r2r_kind> kinds(rank, FFTW_REDFT10);
      forward_ =
          FFTW_CALL(mpi_plan_r2r, rank, n.data(), in, out, MPI_COMM_WORLD, kinds.data(), flags);
    } else if constexpr (halved) {
      forward_ = FFTW_CALL(mpi_plan_dft_r2c, rank, n.data(), in, out, MPI_COMM_WORLD, flags);
    } else {
      forward_ =
          FFTW_CALL(mpi_plan_dft, rank, n.data(), in, out, MPI_COMM_WORLD, FFTW_FORWARD, flags);
      if (both_ways) {
        backward_ = FFTW_CALL(mpi_plan_dft, rank, n.data(), out, out, MPI_COMM_WORLD, FFTW_BACKWARD,
                              effort | FFTW_MPI_TRANSPOSED_IN);
      }
    }
    if (forward_ == nullptr) throw std::runtime_error("FFTW has no plan for this case");
  }

  Fftw(const Fftw&) = delete;
  Fftw& operator=(const Fftw&) = delete;
  ~Fftw() {
    FFTW_CALL(destroy_plan, forward_);
    if (backward_ != nullptr) FFTW_CALL(destroy_plan, backward_);
  }

  void forward() { FFTW_CALL(execute, forward_); }
  /// In place, in the output array.
  weft::View<Out> backward() {
    FFTW_CALL(execute, backward_);
    return {output.data(), input.layout()};
  }

  weft::Array<In> input;
  weft::Array<Out> output;

 private:
  static constexpr bool halved = !std::is_same_v<In, Out>;

  static Real* raw(Real* data) { return data; }
  static auto* raw(std::complex<Real>* data) { return reinterpret_cast<Real(*)[2]>(data); }

  void allocate(const weft::Indices& shape) {
    const int last = shape.size() - 1;
    std::vector<std::ptrdiff_t> n(shape.begin(), shape.end());
    if (halved) n[last] = n[last] / 2 + 1;
    std::ptrdiff_t counts[2];
    std::ptrdiff_t starts[2];
    const std::ptrdiff_t size =
        last == 0 ? FFTW_CALL(mpi_local_size_1d, n[0], MPI_COMM_WORLD, FFTW_FORWARD, 0U, &counts[0],
                              &starts[0], &counts[1], &starts[1])
                  : FFTW_CALL(mpi_local_size_transposed, last + 1, n.data(), MPI_COMM_WORLD,
                              &counts[0], &starts[0], &counts[1], &starts[1]);
    const auto slab = [&](int side, int axis) {
      weft::Box box = weft::Box::of_shape(n);
      box.lower[axis] = starts[side];
      box.upper[axis] = starts[side] + counts[side];
      return box;
    };
    weft::Box padded = slab(0, 0);
    weft::Box physical = padded;
    if (halved) {
      padded.upper[last] *= 2;
      physical.upper[last] = shape[last];
    }
    input = weft::Array<In>({physical, weft::Layout::dense(padded).strides}, weft::Device::cpu,
                            size * (halved ? 2 : 1));
    weft::Indices order;
    for (int axis = 0; axis <= last; ++axis)
      order.push_back(last > 0 && axis < 2 ? 1 - axis : axis);
    output =
        weft::Array<Out>(weft::Layout::dense(slab(1, order[0]), order), weft::Device::cpu, size);
  }

  std::conditional_t<std::is_same_v<Real, float>, fftwf_plan, fftw_plan> forward_{}, backward_{};
};

}  // namespace bench
