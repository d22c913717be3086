/* Transforms a cosine wave, and finds it again in the spectrum. */
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <weft/weft.h>

int main(int argc, char** argv) {
  enum { n = 32 };
  const double pi = acos(-1.0);
  MPI_Init(&argc, &argv);

  weft_plan* plan;
  weft_layout in, out;
  void *u, *spectrum;
  WEFT_CHECK(
      weft_create_transform(&plan, MPI_COMM_WORLD, WEFT_INDICES(n, n, n), WEFT_FLOAT64, NULL));
  WEFT_CHECK(weft_get_layout(plan, WEFT_INPUT, &in));
  WEFT_CHECK(weft_get_layout(plan, WEFT_OUTPUT, &out));
  WEFT_CHECK(weft_allocate_side(plan, WEFT_INPUT, &u));
  WEFT_CHECK(weft_allocate_side(plan, WEFT_OUTPUT, &spectrum));

  const weft_index *lower = in.box.lower.values, *upper = in.box.upper.values;
  for (weft_index i = lower[0]; i < upper[0]; ++i)
    for (weft_index j = lower[1]; j < upper[1]; ++j)
      for (weft_index k = lower[2]; k < upper[2]; ++k)
        ((double*)u)[weft_offset(&in, WEFT_INDICES(i, j, k))] =
            cos(2 * pi * (i + 2 * j + 3 * k) / n);

  WEFT_CHECK(weft_forward(plan, u, spectrum));

  lower = out.box.lower.values, upper = out.box.upper.values;
  for (weft_index i = lower[0]; i < upper[0]; ++i)
    for (weft_index j = lower[1]; j < upper[1]; ++j)
      for (weft_index k = lower[2]; k < upper[2]; ++k) {
        const double size =
            cabs(((double complex*)spectrum)[weft_offset(&out, WEFT_INDICES(i, j, k))]);
        if (size > 1e-6) printf("mode (%d, %d, %d) holds %.1f\n", (int)i, (int)j, (int)k, size);
      }

  WEFT_CHECK(weft_free(u));
  WEFT_CHECK(weft_free(spectrum));
  weft_destroy_plan(plan);
  MPI_Finalize();
}
