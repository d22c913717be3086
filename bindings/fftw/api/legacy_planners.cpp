// The basic and the advanced interface list the dimensions from the fastest to the slowest.

#include <algorithm>

#include "api/legacy.hpp"

namespace {

template <class T>
std::vector<T> reversed(int rank, const T* values) {
  return {std::reverse_iterator(values + std::max(rank, 0)), std::reverse_iterator(values)};
}

std::vector<FFTW(iodim)> dimensions(int rank, Integers n, Integers is, Integers os) {
  std::vector<FFTW(iodim)> list(std::max(rank, 0));
  for (int axis = 0; axis < rank; ++axis) list[axis] = {n[axis], is[axis], os[axis]};
  return list;
}

}  // namespace

SUBROUTINE(plan_dft, Handle& plan, Integer rank, Integers n, Complex* in, Complex* out,
           Integer sign, Integer flags) {
  plan = FFTW(plan_dft)(rank, reversed(rank, n).data(), in, out, sign, flags);
}

SUBROUTINE(plan_dft_1d, Handle& plan, Integer n, Complex* in, Complex* out, Integer sign,
           Integer flags) {
  plan = FFTW(plan_dft_1d)(n, in, out, sign, flags);
}

SUBROUTINE(plan_dft_2d, Handle& plan, Integer n0, Integer n1, Complex* in, Complex* out,
           Integer sign, Integer flags) {
  plan = FFTW(plan_dft_2d)(n1, n0, in, out, sign, flags);
}

SUBROUTINE(plan_dft_3d, Handle& plan, Integer n0, Integer n1, Integer n2, Complex* in, Complex* out,
           Integer sign, Integer flags) {
  plan = FFTW(plan_dft_3d)(n2, n1, n0, in, out, sign, flags);
}

SUBROUTINE(plan_many_dft, Handle& plan, Integer rank, Integers n, Integer howmany, Complex* in,
           Integers inembed, Integer istride, Integer idist, Complex* out, Integers onembed,
           Integer ostride, Integer odist, Integer sign, Integer flags) {
  plan = FFTW(plan_many_dft)(rank, reversed(rank, n).data(), howmany, in,
                             reversed(rank, inembed).data(), istride, idist, out,
                             reversed(rank, onembed).data(), ostride, odist, sign, flags);
}

SUBROUTINE(plan_dft_r2c, Handle& plan, Integer rank, Integers n, Real* in, Complex* out,
           Integer flags) {
  plan = FFTW(plan_dft_r2c)(rank, reversed(rank, n).data(), in, out, flags);
}

SUBROUTINE(plan_dft_r2c_1d, Handle& plan, Integer n, Real* in, Complex* out, Integer flags) {
  plan = FFTW(plan_dft_r2c_1d)(n, in, out, flags);
}

SUBROUTINE(plan_dft_r2c_2d, Handle& plan, Integer n0, Integer n1, Real* in, Complex* out,
           Integer flags) {
  plan = FFTW(plan_dft_r2c_2d)(n1, n0, in, out, flags);
}

SUBROUTINE(plan_dft_r2c_3d, Handle& plan, Integer n0, Integer n1, Integer n2, Real* in,
           Complex* out, Integer flags) {
  plan = FFTW(plan_dft_r2c_3d)(n2, n1, n0, in, out, flags);
}

SUBROUTINE(plan_many_dft_r2c, Handle& plan, Integer rank, Integers n, Integer howmany, Real* in,
           Integers inembed, Integer istride, Integer idist, Complex* out, Integers onembed,
           Integer ostride, Integer odist, Integer flags) {
  plan = FFTW(plan_many_dft_r2c)(rank, reversed(rank, n).data(), howmany, in,
                                 reversed(rank, inembed).data(), istride, idist, out,
                                 reversed(rank, onembed).data(), ostride, odist, flags);
}

SUBROUTINE(plan_dft_c2r, Handle& plan, Integer rank, Integers n, Complex* in, Real* out,
           Integer flags) {
  plan = FFTW(plan_dft_c2r)(rank, reversed(rank, n).data(), in, out, flags);
}

SUBROUTINE(plan_dft_c2r_1d, Handle& plan, Integer n, Complex* in, Real* out, Integer flags) {
  plan = FFTW(plan_dft_c2r_1d)(n, in, out, flags);
}

SUBROUTINE(plan_dft_c2r_2d, Handle& plan, Integer n0, Integer n1, Complex* in, Real* out,
           Integer flags) {
  plan = FFTW(plan_dft_c2r_2d)(n1, n0, in, out, flags);
}

SUBROUTINE(plan_dft_c2r_3d, Handle& plan, Integer n0, Integer n1, Integer n2, Complex* in,
           Real* out, Integer flags) {
  plan = FFTW(plan_dft_c2r_3d)(n2, n1, n0, in, out, flags);
}

SUBROUTINE(plan_many_dft_c2r, Handle& plan, Integer rank, Integers n, Integer howmany, Complex* in,
           Integers inembed, Integer istride, Integer idist, Real* out, Integers onembed,
           Integer ostride, Integer odist, Integer flags) {
  plan = FFTW(plan_many_dft_c2r)(rank, reversed(rank, n).data(), howmany, in,
                                 reversed(rank, inembed).data(), istride, idist, out,
                                 reversed(rank, onembed).data(), ostride, odist, flags);
}

SUBROUTINE(plan_r2r, Handle& plan, Integer rank, Integers n, Real* in, Real* out,
           const R2rKind* kind, Integer flags) {
  plan =
      FFTW(plan_r2r)(rank, reversed(rank, n).data(), in, out, reversed(rank, kind).data(), flags);
}

SUBROUTINE(plan_r2r_1d, Handle& plan, Integer n, Real* in, Real* out, const R2rKind& kind,
           Integer flags) {
  plan = FFTW(plan_r2r_1d)(n, in, out, kind, flags);
}

SUBROUTINE(plan_r2r_2d, Handle& plan, Integer n0, Integer n1, Real* in, Real* out,
           const R2rKind& kind0, const R2rKind& kind1, Integer flags) {
  plan = FFTW(plan_r2r_2d)(n1, n0, in, out, kind1, kind0, flags);
}

SUBROUTINE(plan_r2r_3d, Handle& plan, Integer n0, Integer n1, Integer n2, Real* in, Real* out,
           const R2rKind& kind0, const R2rKind& kind1, const R2rKind& kind2, Integer flags) {
  plan = FFTW(plan_r2r_3d)(n2, n1, n0, in, out, kind2, kind1, kind0, flags);
}

SUBROUTINE(plan_many_r2r, Handle& plan, Integer rank, Integers n, Integer howmany, Real* in,
           Integers inembed, Integer istride, Integer idist, Real* out, Integers onembed,
           Integer ostride, Integer odist, const R2rKind* kind, Integer flags) {
  plan = FFTW(plan_many_r2r)(
      rank, reversed(rank, n).data(), howmany, in, reversed(rank, inembed).data(), istride, idist,
      out, reversed(rank, onembed).data(), ostride, odist, reversed(rank, kind).data(), flags);
}

#define TENSOR                                                                        \
  Integer rank, Integers n, Integers is, Integers os, Integer loops, Integers loop_n, \
      Integers loop_is, Integers loop_os
#define C_TENSOR                                   \
  rank, dimensions(rank, n, is, os).data(), loops, \
      dimensions(loops, loop_n, loop_is, loop_os).data()

SUBROUTINE(plan_guru_dft, Handle& plan, TENSOR, Complex* in, Complex* out, Integer sign,
           Integer flags) {
  plan = FFTW(plan_guru_dft)(C_TENSOR, in, out, sign, flags);
}

SUBROUTINE(plan_guru_dft_r2c, Handle& plan, TENSOR, Real* in, Complex* out, Integer flags) {
  plan = FFTW(plan_guru_dft_r2c)(C_TENSOR, in, out, flags);
}

SUBROUTINE(plan_guru_dft_c2r, Handle& plan, TENSOR, Complex* in, Real* out, Integer flags) {
  plan = FFTW(plan_guru_dft_c2r)(C_TENSOR, in, out, flags);
}

SUBROUTINE(plan_guru_r2r, Handle& plan, TENSOR, Real* in, Real* out, const R2rKind* kind,
           Integer flags) {
  plan = FFTW(plan_guru_r2r)(C_TENSOR, in, out, reversed(rank, kind).data(), flags);
}

SUBROUTINE(plan_guru_split_dft, Handle& plan, TENSOR, Real* ri, Real* ii, Real* ro, Real* io,
           Integer flags) {
  plan = FFTW(plan_guru_split_dft)(C_TENSOR, ri, ii, ro, io, flags);
}

SUBROUTINE(plan_guru_split_dft_r2c, Handle& plan, TENSOR, Real* in, Real* ro, Real* io,
           Integer flags) {
  plan = FFTW(plan_guru_split_dft_r2c)(C_TENSOR, in, ro, io, flags);
}

SUBROUTINE(plan_guru_split_dft_c2r, Handle& plan, TENSOR, Real* ri, Real* ii, Real* out,
           Integer flags) {
  plan = FFTW(plan_guru_split_dft_c2r)(C_TENSOR, ri, ii, out, flags);
}
