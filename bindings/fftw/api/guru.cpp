// The guru interface, with 32-bit and with 64-bit sizes.

#include "api/precision.hpp"
#include "serial/serial_plan.hpp"

namespace {

/// The transform's dimensions and its loops.
template <class Dimension>
struct Tensor {
  int rank;
  const Dimension* dims;
  int howmany_rank;
  const Dimension* howmany_dims;
};

/// The strides of `split` arrays count reals, and those of others count elements.
template <class Dimension>
Handle plan_guru(const Request& request, const Tensor<Dimension>& tensor, const Arrays& arrays,
                 bool split, const R2rKind* r2r) {
  return handle_of([&] {
    check_list("dims", tensor.rank, tensor.dims);
    check_list("howmany_dims", tensor.howmany_rank, tensor.howmany_dims);
    const std::vector<weft::Kind> kinds = kinds_of(request, tensor.rank, r2r);
    std::vector<Axis> axes;
    const auto add = [&](const Dimension& dimension, weft::Kind kind) {
      axes.push_back({dimension.n, product(dimension.is, request.reads_complex() && !split ? 2 : 1),
                      product(dimension.os, request.writes_complex() && !split ? 2 : 1), kind});
    };
    for (int loop = 0; loop < tensor.howmany_rank; ++loop)
      add(tensor.howmany_dims[loop], weft::Kind::none);
    for (int axis = 0; axis < tensor.rank; ++axis) add(tensor.dims[axis], kinds[axis]);
    return plan_serial(request, std::move(axes), arrays);
  });
}

template <class Dimension>
Handle plan_interleaved(const Request& request, const Tensor<Dimension>& tensor, const void* in,
                        const void* out, const R2rKind* r2r = nullptr) {
  return plan_guru(request, tensor, interleaved(request, in, out), false, r2r);
}

template <class Dimension>
Handle plan_split(Family family, unsigned flags, const Tensor<Dimension>& tensor,
                  const Arrays& arrays) {
  return plan_guru({precision, family, flags}, tensor, arrays, true, nullptr);
}

}  // namespace

Handle FFTW(plan_guru_dft)(int rank, const FFTW(iodim) * dims, int howmany_rank,
                           const FFTW(iodim) * howmany_dims, Complex* in, Complex* out, int sign,
                           unsigned flags) {
  return plan_interleaved({precision, Family::complex, flags, sign},
                          Tensor<FFTW(iodim)>{rank, dims, howmany_rank, howmany_dims}, in, out);
}

Handle FFTW(plan_guru_dft_r2c)(int rank, const FFTW(iodim) * dims, int howmany_rank,
                               const FFTW(iodim) * howmany_dims, Real* in, Complex* out,
                               unsigned flags) {
  return plan_interleaved({precision, Family::r2c, flags},
                          Tensor<FFTW(iodim)>{rank, dims, howmany_rank, howmany_dims}, in, out);
}

Handle FFTW(plan_guru_dft_c2r)(int rank, const FFTW(iodim) * dims, int howmany_rank,
                               const FFTW(iodim) * howmany_dims, Complex* in, Real* out,
                               unsigned flags) {
  return plan_interleaved({precision, Family::c2r, flags},
                          Tensor<FFTW(iodim)>{rank, dims, howmany_rank, howmany_dims}, in, out);
}

Handle FFTW(plan_guru_r2r)(int rank, const FFTW(iodim) * dims, int howmany_rank,
                           const FFTW(iodim) * howmany_dims, Real* in, Real* out,
                           const R2rKind* kind, unsigned flags) {
  return plan_interleaved({precision, Family::r2r, flags},
                          Tensor<FFTW(iodim)>{rank, dims, howmany_rank, howmany_dims}, in, out,
                          kind);
}

Handle FFTW(plan_guru_split_dft)(int rank, const FFTW(iodim) * dims, int howmany_rank,
                                 const FFTW(iodim) * howmany_dims, Real* ri, Real* ii, Real* ro,
                                 Real* io, unsigned flags) {
  return plan_split(Family::complex, flags,
                    Tensor<FFTW(iodim)>{rank, dims, howmany_rank, howmany_dims},
                    {{ri, ii}, {ro, io}});
}

Handle FFTW(plan_guru_split_dft_r2c)(int rank, const FFTW(iodim) * dims, int howmany_rank,
                                     const FFTW(iodim) * howmany_dims, Real* in, Real* ro, Real* io,
                                     unsigned flags) {
  return plan_split(Family::r2c, flags, Tensor<FFTW(iodim)>{rank, dims, howmany_rank, howmany_dims},
                    {{in, in}, {ro, io}});
}

Handle FFTW(plan_guru_split_dft_c2r)(int rank, const FFTW(iodim) * dims, int howmany_rank,
                                     const FFTW(iodim) * howmany_dims, Real* ri, Real* ii,
                                     Real* out, unsigned flags) {
  return plan_split(Family::c2r, flags, Tensor<FFTW(iodim)>{rank, dims, howmany_rank, howmany_dims},
                    {{ri, ii}, {out, out}});
}

Handle FFTW(plan_guru64_dft)(int rank, const FFTW(iodim64) * dims, int howmany_rank,
                             const FFTW(iodim64) * howmany_dims, Complex* in, Complex* out,
                             int sign, unsigned flags) {
  return plan_interleaved({precision, Family::complex, flags, sign},
                          Tensor<FFTW(iodim64)>{rank, dims, howmany_rank, howmany_dims}, in, out);
}

Handle FFTW(plan_guru64_dft_r2c)(int rank, const FFTW(iodim64) * dims, int howmany_rank,
                                 const FFTW(iodim64) * howmany_dims, Real* in, Complex* out,
                                 unsigned flags) {
  return plan_interleaved({precision, Family::r2c, flags},
                          Tensor<FFTW(iodim64)>{rank, dims, howmany_rank, howmany_dims}, in, out);
}

Handle FFTW(plan_guru64_dft_c2r)(int rank, const FFTW(iodim64) * dims, int howmany_rank,
                                 const FFTW(iodim64) * howmany_dims, Complex* in, Real* out,
                                 unsigned flags) {
  return plan_interleaved({precision, Family::c2r, flags},
                          Tensor<FFTW(iodim64)>{rank, dims, howmany_rank, howmany_dims}, in, out);
}

Handle FFTW(plan_guru64_r2r)(int rank, const FFTW(iodim64) * dims, int howmany_rank,
                             const FFTW(iodim64) * howmany_dims, Real* in, Real* out,
                             const R2rKind* kind, unsigned flags) {
  return plan_interleaved({precision, Family::r2r, flags},
                          Tensor<FFTW(iodim64)>{rank, dims, howmany_rank, howmany_dims}, in, out,
                          kind);
}

Handle FFTW(plan_guru64_split_dft)(int rank, const FFTW(iodim64) * dims, int howmany_rank,
                                   const FFTW(iodim64) * howmany_dims, Real* ri, Real* ii, Real* ro,
                                   Real* io, unsigned flags) {
  return plan_split(Family::complex, flags,
                    Tensor<FFTW(iodim64)>{rank, dims, howmany_rank, howmany_dims},
                    {{ri, ii}, {ro, io}});
}

Handle FFTW(plan_guru64_split_dft_r2c)(int rank, const FFTW(iodim64) * dims, int howmany_rank,
                                       const FFTW(iodim64) * howmany_dims, Real* in, Real* ro,
                                       Real* io, unsigned flags) {
  return plan_split(Family::r2c, flags,
                    Tensor<FFTW(iodim64)>{rank, dims, howmany_rank, howmany_dims},
                    {{in, in}, {ro, io}});
}

Handle FFTW(plan_guru64_split_dft_c2r)(int rank, const FFTW(iodim64) * dims, int howmany_rank,
                                       const FFTW(iodim64) * howmany_dims, Real* ri, Real* ii,
                                       Real* out, unsigned flags) {
  return plan_split(Family::c2r, flags,
                    Tensor<FFTW(iodim64)>{rank, dims, howmany_rank, howmany_dims},
                    {{ri, ii}, {out, out}});
}
