#include "expect.h"

#define SHAPE WEFT_INDICES(7, 5, 11)

static double complex wave(weft_index i, weft_index j, weft_index k) {
  return cexp(2 * acos(-1.0) * I * (i / 7.0 + 2 * j / 5.0 + 3 * k / 11.0));
}

static double complex* new_wave(const weft_plan* plan, int entries) {
  weft_layout layout;
  void* data;
  WEFT_CHECK(weft_get_layout(plan, WEFT_INPUT, &layout));
  WEFT_CHECK(weft_allocate_side(plan, WEFT_INPUT, &data));
  for (int entry = 0; entry < entries; ++entry) {
    FOR_EACH_POINT(layout)((double complex*)data)[at + entry * layout.batch_stride] = wave(i, j, k);
  }
  return data;
}

static void expect_peak(const weft_plan* plan, const double complex* spectrum,
                        double complex peak) {
  weft_layout layout;
  WEFT_CHECK(weft_get_layout(plan, WEFT_OUTPUT, &layout));
  FOR_EACH_POINT(layout)
  EXPECT(cabs(spectrum[at] - (i == 1 && j == 2 && k == 3 ? peak : 0)) < 1e-9);
}

/* Transforms the wave with these options, and expects one peak. */
static void expect_transform(const weft_options* options, const weft_call* call,
                             double complex peak) {
  weft_plan* plan;
  WEFT_CHECK(weft_create_transform(&plan, MPI_COMM_WORLD, SHAPE, WEFT_COMPLEX128, options));
  double complex* input = new_wave(plan, (int)options->batch);
  void* output = input;
  if (!options->in_place) WEFT_CHECK(weft_allocate_side(plan, WEFT_OUTPUT, &output));
  WEFT_CHECK(
      weft_execute(plan, WEFT_ACTION_FORWARD, weft_buffer_of(input), weft_buffer_of(output), call));
  expect_peak(plan, output, peak);
  if (output != input) WEFT_CHECK(weft_free(output));
  WEFT_CHECK(weft_free(input));
  weft_destroy_plan(plan);
}

/* Multiplies by the last index and by the user's number, and fails if that is negative. */
static int weigh(const weft_run* run) {
  const double factor = *(const double*)run->user_data;
  for (weft_index n = 0; n < run->count; ++n) {
    const double last = (double)(run->index[2] + (run->axis == 2 ? n : 0));
    ((double complex*)run->output)[n * run->output_stride] =
        ((const double complex*)run->input)[n * run->input_stride] * last * factor;
  }
  return factor < 0 ? 42 : 0;
}

static void test_halves_with_a_limit_and_a_narrow_exchange(void) {
  weft_options options = weft_default_options();
  options.transport = WEFT_TRANSPORT_P2P;
  options.workspace_limit = 4500;
  options.exchange_precision = WEFT_EXCHANGE_SINGLE;
  options.norm = WEFT_NORM_FORWARD;
  weft_plan* plan;
  WEFT_CHECK(weft_create_transform(&plan, MPI_COMM_WORLD, SHAPE, WEFT_COMPLEX128, &options));
  const char* report;
  WEFT_CHECK(weft_get_report(plan, WEFT_TEXT, &report));
  weft_info info = {sizeof info};
  WEFT_CHECK(weft_get_info(plan, &info));
  EXPECT(info.workspace_bytes <= 4500);
  EXPECT(strstr(report, "32 bits") != NULL || strstr(report, "0 of 1") != NULL);
  double complex* input = new_wave(plan, 1);
  void* output;
  WEFT_CHECK(weft_allocate_side(plan, WEFT_OUTPUT, &output));
  WEFT_CHECK(
      weft_start(plan, WEFT_ACTION_FORWARD, weft_buffer_of(input), weft_buffer_of(output), NULL));
  for (int done = 0; !done;) WEFT_CHECK(weft_progress(plan, &done));
  WEFT_CHECK(weft_finish(plan));
  weft_layout layout;
  WEFT_CHECK(weft_get_layout(plan, WEFT_OUTPUT, &layout));
  FOR_EACH_POINT(layout)
  EXPECT(cabs(((double complex*)output)[at] - (i == 1 && j == 2 && k == 3)) < 1e-7);
  WEFT_CHECK(weft_free(output));
  WEFT_CHECK(weft_free(input));
  weft_destroy_plan(plan);
}

static void test_options_and_operations(void) {
  weft_options options = weft_default_options();
  expect_transform(&options, NULL, 385);
  options.in_place = 1;
  options.norm = WEFT_NORM_FORWARD;
  options.transport = WEFT_TRANSPORT_P2P;
  options.output_like_input = 1;
  expect_transform(&options, NULL, 1);
  options.in_place = 0;
  options.direction = WEFT_FORWARD_ONLY;
  options.overwrite_source = 1;
  expect_transform(&options, NULL, 1);

  double two = 2, five = 5;
  const double complex factors[5] = {0, 0, I, 0, 0};
  const weft_operation list[] = {weft_scale(0.5),
                                 weft_multiply_axis(1, factors, WEFT_COMPLEX128, 5),
                                 weft_callback(weigh, &two), weft_sum_batch(2, 0)};
  options = weft_default_options();
  options.batch = 2;
  options.forward_store = (weft_operations){4, list};
  expect_transform(&options, NULL, 385 * 0.5 * I * 3 * 2 * 2);
  weft_call call = weft_default_call();
  call.user_data = &five;
  expect_transform(&options, &call, 385 * 0.5 * I * 3 * 5 * 2);
}

static void test_convolution(void) {
  double factor = 1.0 / 385;
  const weft_operation middle = weft_callback(weigh, &factor);
  weft_plan* plan;
  weft_layout layout;
  void* output;
  WEFT_CHECK(weft_create_convolution(&plan, MPI_COMM_WORLD, SHAPE, WEFT_COMPLEX128, WEFT_SPECTRAL,
                                     (weft_operations){1, &middle}, NULL));
  WEFT_CHECK(weft_get_layout(plan, WEFT_OUTPUT, &layout));
  WEFT_CHECK(weft_allocate_side(plan, WEFT_OUTPUT, &output));
  double complex* input = new_wave(plan, 1);
  WEFT_CHECK(weft_convolve(plan, input, output));
  FOR_EACH_POINT(layout) EXPECT(cabs(((double complex*)output)[at] - 3 * wave(i, j, k)) < 1e-12);
  if (rank == ranks - 1) factor = -1;
  EXPECT(failed_with(weft_convolve(plan, input, output), WEFT_ERROR_CALLBACK, "returned 42"));
  EXPECT_REFUSED(weft_forward(plan, input, output), "needs a transform");
  WEFT_CHECK(weft_free(input));
  WEFT_CHECK(weft_free(output));
  weft_destroy_plan(plan);
}

static void test_workspace_and_queries(void) {
  weft_options options = weft_default_options();
  options.defer_workspace = 1;
  options.kinds = WEFT_INDICES(WEFT_KIND_DCT2, WEFT_KIND_FFT, WEFT_KIND_FFT);
  weft_plan* plan;
  WEFT_CHECK(weft_create_transform(&plan, MPI_COMM_WORLD, SHAPE, WEFT_FLOAT64, &options));
  weft_info info = {.size = sizeof info};
  WEFT_CHECK(weft_get_info(plan, &info));
  EXPECT(info.output_shape.values[2] == 6 && info.kinds.values[2] == WEFT_KIND_RFFT);
  EXPECT(info.output_element.type == WEFT_COMPLEX128 && info.input_element.bytes == 8);

  weft_workspace *given, *taken;
  void* data;
  size_t bytes;
  WEFT_CHECK(weft_create_workspace(&given, MPI_COMM_WORLD, info.workspace_bytes + 64, WEFT_CPU,
                                   WEFT_TRANSPORT_AUTOMATIC));
  WEFT_CHECK(weft_set_workspace(plan, given));
  weft_destroy_workspace(given);
  WEFT_CHECK(weft_get_workspace(plan, &taken));
  WEFT_CHECK(weft_get_workspace_memory(taken, &data, &bytes));
  EXPECT(data != NULL && bytes == info.workspace_bytes + 64);
  weft_destroy_workspace(taken);

  double values[6];
  const char* text;
  WEFT_CHECK(weft_get_weights(plan, 2, values, 6));
  EXPECT(values[0] == 1 && values[5] == 2);
  WEFT_CHECK(weft_get_wavenumbers(plan, 0, (double[7]){0}, 7));
  EXPECT_REFUSED(weft_get_wavenumbers(plan, 0, values, 6), "room for 6");
  WEFT_CHECK(weft_get_report(plan, WEFT_JSON, &text));
  EXPECT(text[0] == '{');
  WEFT_CHECK(weft_dry_run(4096, 64, 0, WEFT_INDICES(8192, 8192, 8192), WEFT_FLOAT32, NULL,
                          WEFT_TEXT, &text));
  EXPECT(strstr(text, "4096") != NULL);
  weft_destroy_plan(plan);
}

static void test_separate_arrays(void) {
  weft_options options = weft_default_options();
  options.batch = 2;
  options.input.separate = 1;
  weft_plan* plan;
  weft_layout layout;
  void* output;
  WEFT_CHECK(weft_create_transform(&plan, MPI_COMM_WORLD, SHAPE, WEFT_COMPLEX128, &options));
  WEFT_CHECK(weft_get_layout(plan, WEFT_OUTPUT, &layout));
  WEFT_CHECK(weft_allocate_side(plan, WEFT_OUTPUT, &output));
  const weft_buffer entries[] = {weft_buffer_of(new_wave(plan, 0)),
                                 weft_buffer_of(new_wave(plan, 1))};
  const weft_buffer list = {.entries = entries, .entry_count = 2};
  WEFT_CHECK(weft_execute(plan, WEFT_ACTION_FORWARD, list, weft_buffer_of(output), NULL));
  expect_peak(plan, output, 0);
  expect_peak(plan, (double complex*)output + layout.batch_stride, 385);
  WEFT_CHECK(weft_free(entries[0].data));
  WEFT_CHECK(weft_free(entries[1].data));
  WEFT_CHECK(weft_free(output));
  weft_destroy_plan(plan);
}

static void test_layouts_without_a_plan(void) {
  weft_options options = weft_default_options();
  options.kinds = WEFT_INDICES(WEFT_KIND_R2HC, WEFT_KIND_HC2R, WEFT_KIND_DHT);
  options.grid = WEFT_INDICES(ranks);
  options.split_rule = WEFT_SPLIT_FFTW;
  weft_layouts layouts = {sizeof layouts};
  weft_box box;
  WEFT_CHECK(weft_plan_layouts(MPI_COMM_WORLD, SHAPE, WEFT_FLOAT32, &options, &layouts));
  WEFT_CHECK(weft_split_box_by(WEFT_SPLIT_FFTW, SHAPE, layouts.grid, rank, &box));
  const weft_index end = (rank + 1) * ((7 + ranks - 1) / ranks);
  EXPECT(box.upper.values[0] == (end < 7 ? end : 7));
  EXPECT(layouts.input.box.upper.values[0] == box.upper.values[0]);
  EXPECT(layouts.output_bytes == layouts.output.size * sizeof(float));
  EXPECT_REFUSED(
      weft_plan_layouts(MPI_COMM_WORLD, SHAPE, WEFT_FLOAT32, NULL, rank == 0 ? NULL : &layouts),
      "is null");
}

void test_transforms(void) {
  test_options_and_operations();
  test_halves_with_a_limit_and_a_narrow_exchange();
  test_convolution();
  test_workspace_and_queries();
  test_separate_arrays();
  test_layouts_without_a_plan();
}
