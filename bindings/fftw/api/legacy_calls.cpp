#include "api/legacy.hpp"

SUBROUTINE(execute, Handle& plan) { FFTW(execute)(plan); }
SUBROUTINE(execute_dft, Handle& plan, Complex* in, Complex* out) { execute_on(plan, in, out); }
SUBROUTINE(execute_dft_r2c, Handle& plan, Real* in, Complex* out) { execute_on(plan, in, out); }
SUBROUTINE(execute_dft_c2r, Handle& plan, Complex* in, Real* out) { execute_on(plan, in, out); }
SUBROUTINE(execute_r2r, Handle& plan, Real* in, Real* out) { execute_on(plan, in, out); }
SUBROUTINE(execute_split_dft, Handle& plan, Real* ri, Real* ii, Real* ro, Real* io) {
  FFTW(execute_split_dft)(plan, ri, ii, ro, io);
}
SUBROUTINE(execute_split_dft_r2c, Handle& plan, Real* in, Real* ro, Real* io) {
  FFTW(execute_split_dft_r2c)(plan, in, ro, io);
}
SUBROUTINE(execute_split_dft_c2r, Handle& plan, Real* ri, Real* ii, Real* out) {
  FFTW(execute_split_dft_c2r)(plan, ri, ii, out);
}

SUBROUTINE(destroy_plan, Handle& plan) { FFTW(destroy_plan)(plan); }
SUBROUTINE(cleanup, void) { FFTW(cleanup)(); }
SUBROUTINE(set_timelimit, const double& seconds) { FFTW(set_timelimit)(seconds); }
SUBROUTINE(cost, double& cost, Handle& plan) { cost = FFTW(cost)(plan); }
SUBROUTINE(estimate_cost, double& cost, Handle& plan) { cost = FFTW(estimate_cost)(plan); }
SUBROUTINE(flops, Handle& plan, double* add, double* mul, double* fmas) {
  FFTW(flops)(plan, add, mul, fmas);
}
SUBROUTINE(print_plan, Handle& plan) {
  FFTW(print_plan)(plan);
  std::fflush(stdout);
}

SUBROUTINE(init_threads, int& success) { success = FFTW(init_threads)(); }
SUBROUTINE(plan_with_nthreads, Integer threads) { FFTW(plan_with_nthreads)(threads); }
SUBROUTINE(planner_nthreads, int& threads) { threads = FFTW(planner_nthreads)(); }
SUBROUTINE(cleanup_threads, void) { FFTW(cleanup_threads)(); }

SUBROUTINE(forget_wisdom, void) { FFTW(forget_wisdom)(); }
SUBROUTINE(import_system_wisdom, int& success) { success = FFTW(import_system_wisdom)(); }

SUBROUTINE(export_wisdom, void (*write_char)(char*, void*, std::size_t), void* data) {
  // The last argument is the hidden length of a Fortran character.
  auto write = [&](char character) { write_char(&character, data, 1); };
  FFTW(export_wisdom)
  ([](char character, void* to) { (*static_cast<decltype(write)*>(to))(character); }, &write);
}

SUBROUTINE(import_wisdom, int& success, void (*read_char)(int*, void*), void* data) {
  auto read = [&] {
    int character = 0;
    read_char(&character, data);
    return character < 0 ? EOF : character;
  };
  success = FFTW(import_wisdom)([](void* from) { return (*static_cast<decltype(read)*>(from))(); },
                                &read);
}
