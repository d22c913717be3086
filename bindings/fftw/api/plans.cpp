// What takes a plan, and the settings of the planner.

#include <algorithm>
#include <cstring>

#include "api/precision.hpp"

namespace {

void execute_split(Handle handle, const Arrays& arrays) { execute(plan_of(handle), &arrays); }

std::string text_of(Handle handle) {
  return handle != nullptr ? "(weft " + plan_of(handle)->describe() + ")" : "(null)";
}

}  // namespace

const char FFTW(version)[] = "fftw-3.3.10-weft";
const char FFTW(cc)[] = "";
const char FFTW(codelet_optim)[] = "";

void FFTW(execute)(Handle plan) { execute(plan_of(plan), nullptr); }
void FFTW(execute_dft)(Handle p, Complex* in, Complex* out) { execute_on(p, in, out); }
void FFTW(execute_dft_r2c)(Handle p, Real* in, Complex* out) { execute_on(p, in, out); }
void FFTW(execute_dft_c2r)(Handle p, Complex* in, Real* out) { execute_on(p, in, out); }
void FFTW(execute_r2r)(Handle p, Real* in, Real* out) { execute_on(p, in, out); }

void FFTW(execute_split_dft)(Handle p, Real* ri, Real* ii, Real* ro, Real* io) {
  execute_split(p, {{ri, ii}, {ro, io}});
}

void FFTW(execute_split_dft_r2c)(Handle p, Real* in, Real* ro, Real* io) {
  execute_split(p, {{in, in}, {ro, io}});
}

void FFTW(execute_split_dft_c2r)(Handle p, Real* ri, Real* ii, Real* out) {
  execute_split(p, {{ri, ii}, {out, out}});
}

void FFTW(destroy_plan)(Handle p) { delete plan_of(p); }

double FFTW(estimate_cost)(Handle p) { return p != nullptr ? plan_of(p)->operations() : 0; }
double FFTW(cost)(Handle p) { return FFTW(estimate_cost)(p); }

void FFTW(flops)(Handle p, double* add, double* mul, double* fmas) {
  // A butterfly of radix 2 has six additions and four multiplications.
  *add = 0.6 * FFTW(estimate_cost)(p);
  *mul = 0.4 * FFTW(estimate_cost)(p);
  *fmas = 0;
}

void FFTW(fprint_plan)(Handle p, FILE* output_file) { std::fputs(text_of(p).c_str(), output_file); }
void FFTW(print_plan)(Handle p) { FFTW(fprint_plan)(p, stdout); }
char* FFTW(sprint_plan)(Handle p) { return strdup(text_of(p).c_str()); }

void FFTW(set_timelimit)(double seconds) { planner_of(precision).time_limit = seconds; }

void FFTW(cleanup)() {
  FFTW(forget_wisdom)();
  FFTW(set_timelimit)(FFTW_NO_TIMELIMIT);
  FFTW(plan_with_nthreads)(1);
}

int FFTW(init_threads)() { return 1; }
void FFTW(cleanup_threads)() { FFTW(cleanup)(); }
int FFTW(planner_nthreads)() { return planner_of(precision).threads; }

void FFTW(plan_with_nthreads)(int nthreads) {
  constexpr int most_threads = 4096;
  planner_of(precision).threads = std::clamp(nthreads, 1, most_threads);
}

// The planner is always safe for threads, and plans always take their threads from OpenMP.
void FFTW(make_planner_thread_safe)() {}
void FFTW(threads_set_callback)(FFTW(parallel_loop_func) /*parallel_loop*/, void* /*data*/) {}
