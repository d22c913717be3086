#include <fftw3-mpi.h>

#include "api/precision.hpp"
#include "mpi/distributed_plan.hpp"

namespace {

Handle plan_many_ranks(const Request& request, int rnk, const ptrdiff_t* n, ptrdiff_t howmany,
                       ptrdiff_t iblock, ptrdiff_t oblock, void* in, void* out, MPI_Comm comm,
                       const R2rKind* r2r = nullptr) {
  return handle_of([&] {
    return plan_distributed(comm, in, out, [&] {
      check_list("n", rnk, n);
      return DistributedProblem{request, {n, n + rnk}, kinds_of(request, rnk, r2r),
                                howmany, iblock,       oblock};
    });
  });
}

}  // namespace

Handle FFTW(mpi_plan_many_dft)(int rnk, const ptrdiff_t* n, ptrdiff_t howmany, ptrdiff_t block,
                               ptrdiff_t tblock, Complex* in, Complex* out, MPI_Comm comm, int sign,
                               unsigned flags) {
  return plan_many_ranks({precision, Family::complex, flags, sign}, rnk, n, howmany, block, tblock,
                         in, out, comm);
}

Handle FFTW(mpi_plan_dft)(int rnk, const ptrdiff_t* n, Complex* in, Complex* out, MPI_Comm comm,
                          int sign, unsigned flags) {
  return FFTW(mpi_plan_many_dft)(rnk, n, 1, 0, 0, in, out, comm, sign, flags);
}

Handle FFTW(mpi_plan_dft_1d)(ptrdiff_t n0, Complex* in, Complex* out, MPI_Comm comm, int sign,
                             unsigned flags) {
  return FFTW(mpi_plan_dft)(1, &n0, in, out, comm, sign, flags);
}

Handle FFTW(mpi_plan_dft_2d)(ptrdiff_t n0, ptrdiff_t n1, Complex* in, Complex* out, MPI_Comm comm,
                             int sign, unsigned flags) {
  const ptrdiff_t n[] = {n0, n1};
  return FFTW(mpi_plan_dft)(2, n, in, out, comm, sign, flags);
}

Handle FFTW(mpi_plan_dft_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, Complex* in, Complex* out,
                             MPI_Comm comm, int sign, unsigned flags) {
  const ptrdiff_t n[] = {n0, n1, n2};
  return FFTW(mpi_plan_dft)(3, n, in, out, comm, sign, flags);
}

void FFTW(mpi_execute_dft)(Handle p, Complex* in, Complex* out) { execute_on(p, in, out); }

Handle FFTW(mpi_plan_many_dft_r2c)(int rnk, const ptrdiff_t* n, ptrdiff_t howmany, ptrdiff_t iblock,
                                   ptrdiff_t oblock, Real* in, Complex* out, MPI_Comm comm,
                                   unsigned flags) {
  return plan_many_ranks({precision, Family::r2c, flags}, rnk, n, howmany, iblock, oblock, in, out,
                         comm);
}

Handle FFTW(mpi_plan_dft_r2c)(int rnk, const ptrdiff_t* n, Real* in, Complex* out, MPI_Comm comm,
                              unsigned flags) {
  return FFTW(mpi_plan_many_dft_r2c)(rnk, n, 1, 0, 0, in, out, comm, flags);
}

Handle FFTW(mpi_plan_dft_r2c_2d)(ptrdiff_t n0, ptrdiff_t n1, Real* in, Complex* out, MPI_Comm comm,
                                 unsigned flags) {
  const ptrdiff_t n[] = {n0, n1};
  return FFTW(mpi_plan_dft_r2c)(2, n, in, out, comm, flags);
}

Handle FFTW(mpi_plan_dft_r2c_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, Real* in, Complex* out,
                                 MPI_Comm comm, unsigned flags) {
  const ptrdiff_t n[] = {n0, n1, n2};
  return FFTW(mpi_plan_dft_r2c)(3, n, in, out, comm, flags);
}

void FFTW(mpi_execute_dft_r2c)(Handle p, Real* in, Complex* out) { execute_on(p, in, out); }

Handle FFTW(mpi_plan_many_dft_c2r)(int rnk, const ptrdiff_t* n, ptrdiff_t howmany, ptrdiff_t iblock,
                                   ptrdiff_t oblock, Complex* in, Real* out, MPI_Comm comm,
                                   unsigned flags) {
  return plan_many_ranks({precision, Family::c2r, flags}, rnk, n, howmany, iblock, oblock, in, out,
                         comm);
}

Handle FFTW(mpi_plan_dft_c2r)(int rnk, const ptrdiff_t* n, Complex* in, Real* out, MPI_Comm comm,
                              unsigned flags) {
  return FFTW(mpi_plan_many_dft_c2r)(rnk, n, 1, 0, 0, in, out, comm, flags);
}

Handle FFTW(mpi_plan_dft_c2r_2d)(ptrdiff_t n0, ptrdiff_t n1, Complex* in, Real* out, MPI_Comm comm,
                                 unsigned flags) {
  const ptrdiff_t n[] = {n0, n1};
  return FFTW(mpi_plan_dft_c2r)(2, n, in, out, comm, flags);
}

Handle FFTW(mpi_plan_dft_c2r_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, Complex* in, Real* out,
                                 MPI_Comm comm, unsigned flags) {
  const ptrdiff_t n[] = {n0, n1, n2};
  return FFTW(mpi_plan_dft_c2r)(3, n, in, out, comm, flags);
}

void FFTW(mpi_execute_dft_c2r)(Handle p, Complex* in, Real* out) { execute_on(p, in, out); }

Handle FFTW(mpi_plan_many_r2r)(int rnk, const ptrdiff_t* n, ptrdiff_t howmany, ptrdiff_t iblock,
                               ptrdiff_t oblock, Real* in, Real* out, MPI_Comm comm,
                               const R2rKind* kind, unsigned flags) {
  return plan_many_ranks({precision, Family::r2r, flags}, rnk, n, howmany, iblock, oblock, in, out,
                         comm, kind);
}

Handle FFTW(mpi_plan_r2r)(int rnk, const ptrdiff_t* n, Real* in, Real* out, MPI_Comm comm,
                          const R2rKind* kind, unsigned flags) {
  return FFTW(mpi_plan_many_r2r)(rnk, n, 1, 0, 0, in, out, comm, kind, flags);
}

Handle FFTW(mpi_plan_r2r_2d)(ptrdiff_t n0, ptrdiff_t n1, Real* in, Real* out, MPI_Comm comm,
                             R2rKind kind0, R2rKind kind1, unsigned flags) {
  const ptrdiff_t n[] = {n0, n1};
  const R2rKind kind[] = {kind0, kind1};
  return FFTW(mpi_plan_r2r)(2, n, in, out, comm, kind, flags);
}

Handle FFTW(mpi_plan_r2r_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, Real* in, Real* out,
                             MPI_Comm comm, R2rKind kind0, R2rKind kind1, R2rKind kind2,
                             unsigned flags) {
  const ptrdiff_t n[] = {n0, n1, n2};
  const R2rKind kind[] = {kind0, kind1, kind2};
  return FFTW(mpi_plan_r2r)(3, n, in, out, comm, kind, flags);
}

void FFTW(mpi_execute_r2r)(Handle p, Real* in, Real* out) { execute_on(p, in, out); }

Handle FFTW(mpi_plan_many_transpose)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t howmany,
                                     ptrdiff_t block0, ptrdiff_t block1, Real* in, Real* out,
                                     MPI_Comm comm, unsigned flags) {
  return handle_of([&] {
    return plan_distributed(comm, in, out, [&] {
      return DistributedProblem{{precision, Family::r2r, flags},
                                {n0, n1},
                                {weft::Kind::none, weft::Kind::none},
                                howmany,
                                block0,
                                block1};
    });
  });
}

Handle FFTW(mpi_plan_transpose)(ptrdiff_t n0, ptrdiff_t n1, Real* in, Real* out, MPI_Comm comm,
                                unsigned flags) {
  return FFTW(mpi_plan_many_transpose)(n0, n1, 1, 0, 0, in, out, comm, flags);
}
