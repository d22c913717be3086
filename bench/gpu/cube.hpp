#pragma once

#include <cuda_runtime_api.h>

#include "kernels.hpp"
#include "peer.hpp"

namespace bench {

/// A random cube, with room for Weft's spectrum of it and for cuFFT's.
template <class Real>
class Cube {
 public:
  static constexpr bool single = sizeof(Real) == 4;
  static constexpr const char* precision = single ? "single" : "double";

  Cube(Index n, bool real)
      : n_(n),
        real_(real),
        cufft_({n, n, n}, real     ? (single ? CUFFT_R2C : CUFFT_D2Z)
                          : single ? CUFFT_C2C
                                   : CUFFT_Z2Z) {
    fill_random(input_.data(), reals_);
  }

  std::size_t spectrum_bytes() const { return reals_ * sizeof(Real); }

  weft::Plan make_plan(weft::Engine engine = weft::Engine::automatic) const {
    const auto type =
        real_ ? weft::element_type_of<Real> : weft::element_type_of<std::complex<Real>>;
    return weft::Plan(MPI_COMM_SELF, {n_, n_, n_}, type, on_gpu({.engine = engine}));
  }

  void copy() const {
    cudaMemcpyAsync(output_.data(), input_.data(), n_ * n_ * n_ * (real_ ? 1 : 2) * sizeof(Real),
                    cudaMemcpyDeviceToDevice);
  }
  void spoil_output() const { cudaMemsetAsync(output_.data(), 0xff, spectrum_bytes()); }
  void run_cufft() const { cufft_.run(input_.data(), expected_.data()); }
  void run(weft::Plan& plan) const {
    plan.forward(static_cast<void*>(input_.data()), static_cast<void*>(output_.data()));
  }

  /// The difference of the two spectra. Throws if it is too large.
  double check() const {
    return checked_difference<Real>(output_.data(), expected_.data(), reals_);
  }

 private:
  Index n_;
  bool real_;
  Index reals_ = 2 * n_ * n_ * (real_ ? n_ / 2 + 1 : n_);
  weft::Array<Real> input_ = gpu_array<Real>(reals_);
  weft::Array<Real> output_ = gpu_array<Real>(reals_);
  weft::Array<Real> expected_ = gpu_array<Real>(reals_);
  Cufft cufft_;
};

}  // namespace bench
