#include <fftw3-mpi.h>

#include "api/precision.hpp"
#include "mpi/together.hpp"

namespace {

/// Where a call puts a range. FFTW allows null for both.
struct RangeResult {
  ptrdiff_t* count = nullptr;
  ptrdiff_t* start = nullptr;

  void set(const Range& range) const {
    if (count != nullptr) *count = range.count;
    if (start != nullptr) *start = range.start;
  }
};

/// Sizes that have no layout give 0 for everything, and the reason on standard error.
template <class Find>
ptrdiff_t return_size(RangeResult in, RangeResult out, const Find& find) {
  LocalSize size;
  try {
    size = find();
  } catch (...) {
    report_failure("no local size");
  }
  in.set(size.in);
  out.set(size.out);
  return size.elements;
}

void share_wisdom(void (*share)(const Group&, weft::ElementType), MPI_Comm comm) try {
  share(Group(comm), precision);
} catch (...) {
  report_failure("cannot share wisdom");
}

}  // namespace

void FFTW(mpi_init)() {}
void FFTW(mpi_cleanup)() { FFTW(cleanup)(); }
void FFTW(mpi_gather_wisdom)(MPI_Comm comm) { share_wisdom(gather_wisdom, comm); }
void FFTW(mpi_broadcast_wisdom)(MPI_Comm comm) { share_wisdom(broadcast_wisdom, comm); }

ptrdiff_t FFTW(mpi_local_size_many_transposed)(int rnk, const ptrdiff_t* n, ptrdiff_t howmany,
                                               ptrdiff_t block0, ptrdiff_t block1, MPI_Comm comm,
                                               ptrdiff_t* local_n0, ptrdiff_t* local_0_start,
                                               ptrdiff_t* local_n1, ptrdiff_t* local_1_start) {
  return return_size({local_n0, local_0_start}, {local_n1, local_1_start}, [&] {
    check_list("n", rnk, n);
    return local_size(Group(comm), {n, n + rnk}, howmany, block0, block1, true);
  });
}

ptrdiff_t FFTW(mpi_local_size_many)(int rnk, const ptrdiff_t* n, ptrdiff_t howmany,
                                    ptrdiff_t block0, MPI_Comm comm, ptrdiff_t* local_n0,
                                    ptrdiff_t* local_0_start) {
  return return_size({local_n0, local_0_start}, {}, [&] {
    check_list("n", rnk, n);
    return local_size(Group(comm), {n, n + rnk}, howmany, block0, 0, false);
  });
}

ptrdiff_t FFTW(mpi_local_size_many_1d)(ptrdiff_t n0, ptrdiff_t howmany, MPI_Comm comm, int sign,
                                       unsigned flags, ptrdiff_t* local_ni,
                                       ptrdiff_t* local_i_start, ptrdiff_t* local_no,
                                       ptrdiff_t* local_o_start) {
  return return_size({local_ni, local_i_start}, {local_no, local_o_start},
                     [&] { return local_size_of_line(Group(comm), n0, howmany, sign, flags); });
}

ptrdiff_t FFTW(mpi_local_size_1d)(ptrdiff_t n0, MPI_Comm comm, int sign, unsigned flags,
                                  ptrdiff_t* local_ni, ptrdiff_t* local_i_start,
                                  ptrdiff_t* local_no, ptrdiff_t* local_o_start) {
  return FFTW(mpi_local_size_many_1d)(n0, 1, comm, sign, flags, local_ni, local_i_start, local_no,
                                      local_o_start);
}

ptrdiff_t FFTW(mpi_local_size)(int rnk, const ptrdiff_t* n, MPI_Comm comm, ptrdiff_t* local_n0,
                               ptrdiff_t* local_0_start) {
  return FFTW(mpi_local_size_many)(rnk, n, 1, 0, comm, local_n0, local_0_start);
}

ptrdiff_t FFTW(mpi_local_size_2d)(ptrdiff_t n0, ptrdiff_t n1, MPI_Comm comm, ptrdiff_t* local_n0,
                                  ptrdiff_t* local_0_start) {
  const ptrdiff_t n[] = {n0, n1};
  return FFTW(mpi_local_size)(2, n, comm, local_n0, local_0_start);
}

ptrdiff_t FFTW(mpi_local_size_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, MPI_Comm comm,
                                  ptrdiff_t* local_n0, ptrdiff_t* local_0_start) {
  const ptrdiff_t n[] = {n0, n1, n2};
  return FFTW(mpi_local_size)(3, n, comm, local_n0, local_0_start);
}

ptrdiff_t FFTW(mpi_local_size_transposed)(int rnk, const ptrdiff_t* n, MPI_Comm comm,
                                          ptrdiff_t* local_n0, ptrdiff_t* local_0_start,
                                          ptrdiff_t* local_n1, ptrdiff_t* local_1_start) {
  return FFTW(mpi_local_size_many_transposed)(rnk, n, 1, 0, 0, comm, local_n0, local_0_start,
                                              local_n1, local_1_start);
}

ptrdiff_t FFTW(mpi_local_size_2d_transposed)(ptrdiff_t n0, ptrdiff_t n1, MPI_Comm comm,
                                             ptrdiff_t* local_n0, ptrdiff_t* local_0_start,
                                             ptrdiff_t* local_n1, ptrdiff_t* local_1_start) {
  const ptrdiff_t n[] = {n0, n1};
  return FFTW(mpi_local_size_transposed)(2, n, comm, local_n0, local_0_start, local_n1,
                                         local_1_start);
}

ptrdiff_t FFTW(mpi_local_size_3d_transposed)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2,
                                             MPI_Comm comm, ptrdiff_t* local_n0,
                                             ptrdiff_t* local_0_start, ptrdiff_t* local_n1,
                                             ptrdiff_t* local_1_start) {
  const ptrdiff_t n[] = {n0, n1, n2};
  return FFTW(mpi_local_size_transposed)(3, n, comm, local_n0, local_0_start, local_n1,
                                         local_1_start);
}
