#include <stdio.h>

#include "expect.h"

void test_files(void) {
  char name[32];
  snprintf(name, sizeof name, "c_test_%d.npy", ranks);
  weft_plan* plan;
  WEFT_CHECK(
      weft_create_transform(&plan, MPI_COMM_WORLD, WEFT_INDICES(7, 5, 3), WEFT_COMPLEX64, NULL));
  weft_layout layouts[2];
  weft_buffer buffers[2];
  for (int side = WEFT_INPUT; side <= WEFT_OUTPUT; ++side) {
    void* data;
    WEFT_CHECK(weft_get_layout(plan, side, &layouts[side]));
    WEFT_CHECK(weft_allocate_side(plan, side, &data));
    buffers[side] = weft_buffer_of(data);
    buffers[side].layout = &layouts[side];
    buffers[side].element.type = WEFT_COMPLEX64;
  }
  float complex* written = buffers[0].data;
  const float complex* read = buffers[1].data;
  FOR_EACH_POINT(layouts[0]) written[at] = 100 * i + 10 * j + k * I;
  WEFT_CHECK(weft_write_array(MPI_COMM_WORLD, name, buffers[0], NULL));
  WEFT_CHECK(weft_read_array(MPI_COMM_WORLD, name, buffers[1], NULL));
  FOR_EACH_POINT(layouts[1]) EXPECT(read[at] == 100 * i + 10 * j + k * I);

  weft_file_info info = {.size = sizeof info};
  WEFT_CHECK(weft_inspect_file(MPI_COMM_WORLD, name, NULL, &info));
  EXPECT(info.shape.values[0] == 7 && strcmp(info.dtype + 1, "c8") == 0 &&
         info.type == WEFT_COMPLEX64);
  weft_file_options raw = weft_default_file_options();
  raw.raw = 1;
  EXPECT(failed_with(weft_read_array(MPI_COMM_WORLD, name, buffers[1], &raw), WEFT_ERROR_IO,
                     "has 968 bytes"));
  EXPECT_REFUSED(weft_read_array(MPI_COMM_WORLD, rank == 0 ? NULL : name, buffers[1], NULL),
                 "location is null");
  if (rank == 0) remove(name);
  WEFT_CHECK(weft_free(buffers[0].data));
  WEFT_CHECK(weft_free(buffers[1].data));
  weft_destroy_plan(plan);
}
