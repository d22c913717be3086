#include "expect.h"

static weft_status try_options(const weft_options* options) {
  weft_plan* plan = (weft_plan*)&rank;
  const weft_status status =
      weft_create_transform(&plan, MPI_COMM_WORLD, WEFT_INDICES(8, 8), WEFT_COMPLEX64, options);
  EXPECT((plan == NULL) == (status != WEFT_SUCCESS));
  weft_destroy_plan(plan);
  return status;
}

/* Each mistake is made by the last rank alone. */
static void test_mistakes_reach_all_ranks(void) {
  const int last = rank == ranks - 1;
  weft_options options = weft_default_options();
  if (last) options.size = 0;
  EXPECT_REFUSED(try_options(&options), "not initialised");
  if (last) options.size = sizeof options + 8;
  EXPECT_REFUSED(try_options(&options), "later version");
  options = weft_default_options();
  if (last) options.norm = (weft_norm)17;
  EXPECT_REFUSED(try_options(&options), "17 is no weft_norm");
  options = weft_default_options();
  options.direction = (weft_direction)3;
  EXPECT_REFUSED(try_options(&options), "3 is no weft_direction");
  options = weft_default_options();
  if (last) options.grid.count = 9;
  EXPECT_REFUSED(try_options(&options), "not 9");
  options = weft_default_options();
  if (last) options.forward_load.count = 1;
  EXPECT_REFUSED(try_options(&options), "is null");
  EXPECT(try_options(NULL) == WEFT_SUCCESS);

  weft_plan* plan;
  float complex input[64] = {0}, output[64];
  WEFT_CHECK(
      weft_create_transform(&plan, MPI_COMM_WORLD, WEFT_INDICES(8, 8), WEFT_COMPLEX64, NULL));
  const weft_buffer good = weft_buffer_of(output);
  const weft_action wrong[] = {(weft_action)9, WEFT_ACTION_CONVOLVE};
  const char* causes[] = {"9 is no weft_action", "needs a convolution"};
  for (int i = 0; i < 2; ++i) {
    const weft_action action = last ? wrong[i] : WEFT_ACTION_FORWARD;
    EXPECT_REFUSED(weft_execute(plan, action, weft_buffer_of(input), good, NULL), causes[i]);
  }
  weft_side_info side = {sizeof side};
  WEFT_CHECK(weft_get_side(plan, WEFT_BACKWARD_DESTINATION, &side));
  EXPECT(side.element.type == WEFT_COMPLEX64 && side.bytes == 8 * (size_t)side.layout.size);
  EXPECT_REFUSED(weft_get_side(plan, WEFT_MIDDLE, &side), "no arrays");
  weft_buffer bad[] = {weft_buffer_of(input), weft_buffer_of(input), weft_buffer_of(input),
                       weft_buffer_of(input)};
  if (last) {
    bad[0].bytes = 7;
    bad[1].element.type = WEFT_FLOAT64;
    bad[2].element.type = (weft_type)99;
    bad[3].data = NULL;
  }
  const char* words[] = {"holds 0 elements", "float64", "99 is no weft_type", "null"};
  for (int n = 0; n < 4; ++n)
    EXPECT_REFUSED(weft_execute(plan, WEFT_ACTION_FORWARD, bad[n], good, NULL), words[n]);
  EXPECT(weft_forward(plan, input, output) == WEFT_SUCCESS);
  EXPECT_REFUSED(weft_fill_halo(plan, input), "needs a halo");
  EXPECT_REFUSED(weft_get_layout(plan, WEFT_MIDDLE, &(weft_layout){0}), "needs a convolution");
  weft_destroy_plan(plan);
}

void test_refusals(void) {
  test_mistakes_reach_all_ranks();
  weft_plan* plan;
  weft_options options = weft_default_options();
  options.norm = WEFT_NORM_ORTHO;
  EXPECT_REFUSED(
      weft_create_redistribution(&plan, MPI_COMM_WORLD, &(weft_box){.upper = WEFT_INDICES(4)},
                                 (weft_element){WEFT_OPAQUE, 3}, NULL, NULL, &options),
      "norm is only for transforms");
  EXPECT_REFUSED(weft_create_transform(&plan, MPI_COMM_NULL, WEFT_INDICES(4), WEFT_FLOAT32, NULL),
                 "");
  EXPECT_REFUSED(weft_forward(NULL, NULL, NULL), "plan is null");
  EXPECT_REFUSED(weft_free(&options), "did not allocate");

  const char* name;
  int value;
  WEFT_CHECK(weft_name_of(WEFT_CHOICE_TYPE, WEFT_COMPLEX128, &name));
  EXPECT(strcmp(name, "complex128") == 0);
  WEFT_CHECK(weft_parse(WEFT_CHOICE_TRANSPORT, "NCCL-pipelined", &value));
  EXPECT(value == WEFT_TRANSPORT_NCCL_PIPELINED);
  EXPECT_REFUSED(weft_parse(WEFT_CHOICE_ENGINE, "steam", &value), "steam");
}

void test_devices(void) {
  weft_allocations before, after;
  void* data;
  const char* text;
  int value = 7;
  WEFT_CHECK(weft_initialize_device(MPI_COMM_WORLD, WEFT_GPU, 0, WEFT_ANY_DEVICE));
  EXPECT((weft_device_type() == WEFT_GPU) == (weft_device_count() > 0));
  WEFT_CHECK(weft_get_allocations(weft_device_type(), &before));
  WEFT_CHECK(weft_allocate(&data, 100, WEFT_GPU));
  WEFT_CHECK(weft_get_allocations(weft_device_type(), &after));
  EXPECT(after.live_bytes == before.live_bytes + 100);
  WEFT_CHECK(weft_copy_bytes(&value, data, sizeof value, NULL));
  EXPECT(value == 0);
  WEFT_CHECK(weft_free(data));
  EXPECT(failed_with(weft_allocate(&data, (size_t)1 << 60, WEFT_CPU), WEFT_ERROR_OUT_OF_MEMORY,
                     "bytes"));
  WEFT_CHECK(weft_describe_device("# ", &text));
  EXPECT(strncmp(text, "# host", 6) == 0);
  WEFT_CHECK(weft_get_obstacle(MPI_COMM_WORLD, WEFT_CPU, WEFT_CHOICE_TRANSPORT, WEFT_TRANSPORT_P2P,
                               &text));
  EXPECT(text[0] == '\0');
  WEFT_CHECK(weft_get_obstacle(MPI_COMM_WORLD, WEFT_CPU, WEFT_CHOICE_TRANSPORT, WEFT_TRANSPORT_IPC,
                               &text));
  EXPECT(text[0] != '\0');
}
