#include "expect.h"

#define SHAPE WEFT_INDICES(8, 6, 5)

/* cos(2 x) on a side of 2 pi. */
static double wave(weft_index i) { return cos(acos(-1.0) * (double)i / 2); }

static double* new_wave(const weft_plan* plan, weft_layout* layout) {
  void* data;
  WEFT_CHECK(weft_get_layout(plan, WEFT_INPUT, layout));
  WEFT_CHECK(weft_allocate_side(plan, WEFT_INPUT, &data));
  FOR_EACH_POINT (*layout)((double*)data)[at] = wave(i);
  return data;
}

static void expect_scaled(weft_plan* plan, double factor) {
  weft_layout layout;
  double* u = new_wave(plan, &layout);
  WEFT_CHECK(weft_convolve(plan, u, u));
  FOR_EACH_POINT(layout) EXPECT(fabs(u[at] - factor * wave(i)) < 1e-12);
  WEFT_CHECK(weft_free(u));
}

static void test_formula_and_solve(void) {
  const double off[] = {1, 1, 1, 1, 1};
  const double diagonal[] = {-1, -2, -2, -2, -1};
  const weft_variable variables[] = {weft_real_variable("a", 3),
                                     weft_array_variable("k", NULL, WEFT_FLOAT64)};
  const weft_operation middle[] = {
      weft_formula("v * a * k**2", 2, variables),
      weft_tridiagonal(2, 5, off, diagonal, off, weft_formula("-1 - k0**2", 0, NULL))};
  weft_options options = weft_default_options();
  options.kinds = WEFT_INDICES(WEFT_KIND_FFT, WEFT_KIND_RFFT, WEFT_KIND_NONE);
  options.norm = WEFT_NORM_BACKWARD;
  options.in_place = 1;
  weft_plan* plan;
  WEFT_CHECK(weft_create_convolution(&plan, MPI_COMM_WORLD, SHAPE, WEFT_FLOAT64, WEFT_SPECTRAL,
                                     (weft_operations){2, middle}, &options));
  double k[8];
  WEFT_CHECK(weft_get_wavenumbers(plan, 0, k, 8));
  weft_variable along_first = weft_array_variable("k", k, WEFT_FLOAT64);
  along_first.strides = WEFT_INDICES(1, 0, 0);
  WEFT_CHECK(weft_set_variable(plan, along_first));
  expect_scaled(plan, -3 * 4 / 5.0);
  WEFT_CHECK(weft_set_variable(plan, weft_real_variable("a", 5)));
  expect_scaled(plan, -4);
  EXPECT_REFUSED(weft_set_variable(plan, weft_complex_variable("a", 0, 1)), "is a real number");
  weft_destroy_plan(plan);

  const weft_operation wrong = weft_formula(rank == 0 ? NULL : "v", 0, NULL);
  EXPECT_REFUSED(weft_create_convolution(&plan, MPI_COMM_WORLD, SHAPE, WEFT_FLOAT64, WEFT_SPECTRAL,
                                         (weft_operations){1, &wrong}, NULL),
                 "the text of a formula is null");
}

static void test_power_spectrum(void) {
  const double edges[] = {0, 1.5, 2.1};
  weft_shells shells = weft_default_shells();
  shells.edges = edges;
  shells.edge_count = 3;
  weft_plan* plan;
  WEFT_CHECK(weft_create_power_spectrum(&plan, MPI_COMM_WORLD, SHAPE, WEFT_FLOAT64, &shells, NULL));
  weft_layout layout;
  double* u = new_wave(plan, &layout);
  double sums[2];
  EXPECT_REFUSED(weft_sum_power(plan, u, sums, rank == 0 ? 1 : 2), "room for 2 doubles");
  WEFT_CHECK(weft_sum_power(plan, u, sums, 2));
  EXPECT(sums[0] < 1e-20 && fabs(sums[1] - 2 * 120 * 120) < 1e-8);
  weft_shell_info info = {.size = sizeof info};
  WEFT_CHECK(weft_get_shells(plan, &info));
  EXPECT(info.shell_count == 2 && info.counts[0] == 19 && info.counts[1] == 14);
  WEFT_CHECK(weft_free(u));
  weft_destroy_plan(plan);
}

void test_formulas(void) {
  test_formula_and_solve();
  test_power_spectrum();
}
