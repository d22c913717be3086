// The basic and the advanced interface.

#include "api/precision.hpp"
#include "serial/serial_plan.hpp"

namespace {

using weft::Index;
using weft::Kind;

/// How the advanced interface lays out one side. Without `embed`, the array is dense.
struct Embedding {
  const void* data;
  const int* embed = nullptr;
  int stride = 1;
  int distance = 0;
};

/// Sets `member` of each axis. The last one is the loop.
void set_strides(std::vector<Axis>& axes, Index Axis::*member, const Embedding& side, bool complex,
                 bool in_place) {
  const Index width = complex ? 2 : 1;
  axes.back().*member = width * side.distance;
  Index stride = width * side.stride;
  for (std::size_t axis = axes.size() - 1; axis-- > 0;) {
    axes[axis].*member = stride;
    Index extent = axes[axis].n;
    if (axes[axis].kind == Kind::rfft && (complex || in_place))
      extent = (extent / 2 + 1) * (complex ? 1 : 2);
    if (axis > 0) stride = product(stride, side.embed != nullptr ? side.embed[axis] : extent);
  }
}

Handle plan_many(Request request, int rank, const int* n, int howmany, const Embedding& in,
                 const Embedding& out, const R2rKind* r2r = nullptr) {
  return handle_of([&] {
    check_list("n", rank, n);
    const std::vector<Kind> kinds = kinds_of(request, rank, r2r);
    std::vector<Axis> axes(kinds.size() + 1, {.n = howmany});
    for (int axis = 0; axis < rank; ++axis) axes[axis] = {.n = n[axis], .kind = kinds[axis]};
    set_strides(axes, &Axis::in_stride, in, request.reads_complex(), in.data == out.data);
    set_strides(axes, &Axis::out_stride, out, request.writes_complex(), in.data == out.data);
    return plan_serial(request, std::move(axes), interleaved(request, in.data, out.data));
  });
}

}  // namespace

Handle FFTW(plan_many_dft)(int rank, const int* n, int howmany, Complex* in, const int* inembed,
                           int istride, int idist, Complex* out, const int* onembed, int ostride,
                           int odist, int sign, unsigned flags) {
  return plan_many({precision, Family::complex, flags, sign}, rank, n, howmany,
                   {in, inembed, istride, idist}, {out, onembed, ostride, odist});
}

Handle FFTW(plan_dft)(int rank, const int* n, Complex* in, Complex* out, int sign, unsigned flags) {
  return plan_many({precision, Family::complex, flags, sign}, rank, n, 1, {in}, {out});
}

Handle FFTW(plan_dft_1d)(int n, Complex* in, Complex* out, int sign, unsigned flags) {
  return FFTW(plan_dft)(1, &n, in, out, sign, flags);
}

Handle FFTW(plan_dft_2d)(int n0, int n1, Complex* in, Complex* out, int sign, unsigned flags) {
  const int n[] = {n0, n1};
  return FFTW(plan_dft)(2, n, in, out, sign, flags);
}

Handle FFTW(plan_dft_3d)(int n0, int n1, int n2, Complex* in, Complex* out, int sign,
                         unsigned flags) {
  const int n[] = {n0, n1, n2};
  return FFTW(plan_dft)(3, n, in, out, sign, flags);
}

Handle FFTW(plan_many_dft_r2c)(int rank, const int* n, int howmany, Real* in, const int* inembed,
                               int istride, int idist, Complex* out, const int* onembed,
                               int ostride, int odist, unsigned flags) {
  return plan_many({precision, Family::r2c, flags}, rank, n, howmany, {in, inembed, istride, idist},
                   {out, onembed, ostride, odist});
}

Handle FFTW(plan_dft_r2c)(int rank, const int* n, Real* in, Complex* out, unsigned flags) {
  return plan_many({precision, Family::r2c, flags}, rank, n, 1, {in}, {out});
}

Handle FFTW(plan_dft_r2c_1d)(int n, Real* in, Complex* out, unsigned flags) {
  return FFTW(plan_dft_r2c)(1, &n, in, out, flags);
}

Handle FFTW(plan_dft_r2c_2d)(int n0, int n1, Real* in, Complex* out, unsigned flags) {
  const int n[] = {n0, n1};
  return FFTW(plan_dft_r2c)(2, n, in, out, flags);
}

Handle FFTW(plan_dft_r2c_3d)(int n0, int n1, int n2, Real* in, Complex* out, unsigned flags) {
  const int n[] = {n0, n1, n2};
  return FFTW(plan_dft_r2c)(3, n, in, out, flags);
}

Handle FFTW(plan_many_dft_c2r)(int rank, const int* n, int howmany, Complex* in, const int* inembed,
                               int istride, int idist, Real* out, const int* onembed, int ostride,
                               int odist, unsigned flags) {
  return plan_many({precision, Family::c2r, flags}, rank, n, howmany, {in, inembed, istride, idist},
                   {out, onembed, ostride, odist});
}

Handle FFTW(plan_dft_c2r)(int rank, const int* n, Complex* in, Real* out, unsigned flags) {
  return plan_many({precision, Family::c2r, flags}, rank, n, 1, {in}, {out});
}

Handle FFTW(plan_dft_c2r_1d)(int n, Complex* in, Real* out, unsigned flags) {
  return FFTW(plan_dft_c2r)(1, &n, in, out, flags);
}

Handle FFTW(plan_dft_c2r_2d)(int n0, int n1, Complex* in, Real* out, unsigned flags) {
  const int n[] = {n0, n1};
  return FFTW(plan_dft_c2r)(2, n, in, out, flags);
}

Handle FFTW(plan_dft_c2r_3d)(int n0, int n1, int n2, Complex* in, Real* out, unsigned flags) {
  const int n[] = {n0, n1, n2};
  return FFTW(plan_dft_c2r)(3, n, in, out, flags);
}

Handle FFTW(plan_many_r2r)(int rank, const int* n, int howmany, Real* in, const int* inembed,
                           int istride, int idist, Real* out, const int* onembed, int ostride,
                           int odist, const R2rKind* kind, unsigned flags) {
  return plan_many({precision, Family::r2r, flags}, rank, n, howmany, {in, inembed, istride, idist},
                   {out, onembed, ostride, odist}, kind);
}

Handle FFTW(plan_r2r)(int rank, const int* n, Real* in, Real* out, const R2rKind* kind,
                      unsigned flags) {
  return plan_many({precision, Family::r2r, flags}, rank, n, 1, {in}, {out}, kind);
}

Handle FFTW(plan_r2r_1d)(int n, Real* in, Real* out, R2rKind kind, unsigned flags) {
  return FFTW(plan_r2r)(1, &n, in, out, &kind, flags);
}

Handle FFTW(plan_r2r_2d)(int n0, int n1, Real* in, Real* out, R2rKind kind0, R2rKind kind1,
                         unsigned flags) {
  const int n[] = {n0, n1};
  const R2rKind kind[] = {kind0, kind1};
  return FFTW(plan_r2r)(2, n, in, out, kind, flags);
}

Handle FFTW(plan_r2r_3d)(int n0, int n1, int n2, Real* in, Real* out, R2rKind kind0, R2rKind kind1,
                         R2rKind kind2, unsigned flags) {
  const int n[] = {n0, n1, n2};
  const R2rKind kind[] = {kind0, kind1, kind2};
  return FFTW(plan_r2r)(3, n, in, out, kind, flags);
}
