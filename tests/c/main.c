#include <stdio.h>

#include "expect.h"

int rank;
int ranks;
static int failures;

void expect_at(int holds, const char* text, const char* file, int line) {
  if (holds || ++failures > 20) return;
  fprintf(stderr, "rank %d: %s:%d: %s (last error: %s)\n", rank, file, line, text,
          weft_last_error());
}

int failed_with(weft_status found, weft_status wanted, const char* words) {
  return found == wanted && strstr(weft_last_error(), words) != NULL;
}

static void transform_without_mpi(void) {
  weft_plan* plan;
  const float ones[4] = {1, 1, 1, 1};
  float complex spectrum[3];
  WEFT_CHECK(weft_create_transform(&plan, MPI_COMM_SELF, WEFT_INDICES(4), WEFT_FLOAT32, NULL));
  WEFT_CHECK(weft_forward(plan, ones, spectrum));
  EXPECT(spectrum[0] == 4 && spectrum[1] == 0 && spectrum[2] == 0);
  weft_destroy_plan(plan);
}

int main(int argc, char** argv) {
  transform_without_mpi();
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  test_transforms();
  test_exchanges();
  test_files();
  test_formulas();
  test_refusals();
  test_devices();
  MPI_Finalize();
  return failures != 0;
}
