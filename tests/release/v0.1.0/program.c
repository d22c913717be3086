/* A C program written against Weft 0.1.0, for four ranks. Never edit it: see ../README.md. */
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "weft/weft.h"

#define SHAPE WEFT_INDICES(4, 6, 5)
#define NO_INDICES ((weft_indices){0})
#define LIST(...)                                                                      \
  ((weft_operations){sizeof((weft_operation[]){__VA_ARGS__}) / sizeof(weft_operation), \
                     (weft_operation[]){__VA_ARGS__}})
#define CHECK(condition) check(condition, __LINE__)
/* A structure, and bytes after it that a later library must neither read nor write. */
#define FENCED(type)          \
  struct {                    \
    type value;               \
    unsigned char after[256]; \
  }
#define FENCE(fenced) memset(&(fenced), 0xa5, sizeof(fenced))
#define INTACT(fenced) intact((fenced).after)

typedef double complex (*field)(int i, int j, int k);
static int rank;

static void check(int holds, int line) {
  if (holds) return;
  fprintf(stderr, "program.c:%d fails on rank %d\n", line, rank);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static int intact(const unsigned char* after) {
  for (int i = 0; i < 256; ++i) {
    if (after[i] != 0xa5) return 0;
  }
  return 1;
}

static int same(weft_indices a, weft_indices b) {
  return a.count == b.count && memcmp(a.values, b.values, a.count * sizeof(weft_index)) == 0;
}

static int near(double complex a, double complex b) { return cabs(a - b) < 1e-9 * (1 + cabs(b)); }
static double complex turns(double fraction) { return cexp(-2 * acos(-1) * I * fraction); }
static double complex sample(int i, int j, int k) {
  return (7 * i + 3 * j * j + 5 * k * (i + 1)) % 11;
}

/* The Fourier transform of `sample`, as a direct sum. */
static double complex mode(int a, int b, int c) {
  double complex sum = 0;
  for (int n = 0; n < 120; ++n) {
    const int i = n / 30, j = n / 5 % 6, k = n % 5;
    sum += sample(i, j, k) * turns(a * i / 4.0 + b * j / 6.0 + c * k / 5.0);
  }
  return sum;
}

static weft_layout layout_of(const weft_plan* plan, weft_side side) {
  FENCED(weft_layout) layout;
  FENCE(layout);
  WEFT_CHECK(weft_get_layout(plan, side, &layout.value));
  CHECK(INTACT(layout));
  return layout.value;
}

static weft_info info_of(const weft_plan* plan) {
  FENCED(weft_info) info;
  FENCE(info);
  info.value.size = sizeof info.value;
  WEFT_CHECK(weft_get_info(plan, &info.value));
  CHECK(INTACT(info));
  return info.value;
}

static weft_plan* transform(weft_type type, const weft_options* options) {
  FENCED(weft_options) fenced;
  FENCE(fenced);
  fenced.value = *options;
  weft_plan* plan = NULL;
  WEFT_CHECK(weft_create_transform(&plan, MPI_COMM_WORLD, SHAPE, type, &fenced.value));
  return plan;
}

/* Sets an array of doubles, with 1 or 2 `parts` to an element, or compares it with the field. */
static int visit(int set, weft_layout layout, int parts, void* data, field f, double factor) {
  const weft_index *lower = layout.box.lower.values, *upper = layout.box.upper.values;
  int all = 1;
  for (int entry = 0; entry < layout.batch; ++entry) {
    for (int i = lower[0]; i < upper[0]; ++i) {
      for (int j = lower[1]; j < upper[1]; ++j) {
        for (int k = lower[2]; k < upper[2]; ++k) {
          double* at = (double*)data + parts * (entry * layout.batch_stride +
                                                weft_offset(&layout, WEFT_INDICES(i, j, k)));
          const double complex value = factor * f(i, j, k);
          if (set) memcpy(at, &value, parts * sizeof(double));
          all = all && near(at[0] + (parts == 2 ? I * at[1] : 0), value);
        }
      }
    }
  }
  return all;
}
#define SET(layout, parts, data, f) visit(1, layout, parts, data, f, 1)
#define HOLDS(layout, parts, data, f, factor) visit(0, layout, parts, data, f, factor)

/* Checks a forward transform of `sample` against `expected`, and a round trip unless its factor is
 * 0. Then it destroys the plan. */
static weft_info checked(weft_plan* plan, field expected, double factor, double round_trip) {
  const weft_info info = info_of(plan);
  const weft_layout in = layout_of(plan, WEFT_INPUT), out = layout_of(plan, WEFT_OUTPUT);
  const int in_parts = info.input_element.bytes / 8, out_parts = info.output_element.bytes / 8;
  void *input = NULL, *output = NULL;
  WEFT_CHECK(weft_allocate_side(plan, WEFT_INPUT, &input));
  WEFT_CHECK(weft_allocate_side(plan, WEFT_OUTPUT, &output));
  void* result = info.in_place ? input : output;
  SET(in, in_parts, input, sample);
  WEFT_CHECK(weft_forward(plan, input, result));
  CHECK(HOLDS(out, out_parts, result, expected, factor));
  if (round_trip != 0) {
    if (!info.in_place) memset(input, 0, in.size * info.input_element.bytes);
    WEFT_CHECK(weft_backward(plan, result, input));
    CHECK(HOLDS(in, in_parts, input, sample, round_trip));
  }
  WEFT_CHECK(weft_free(input));
  WEFT_CHECK(weft_free(output));
  weft_destroy_plan(plan);
  return info;
}

/* `names` are those of the values from `first` on, with a blank after each. */
static void check_names(weft_choice choice, int first, int last, const char* names) {
  for (int value = first; value <= last; ++value) {
    const char* name = NULL;
    int parsed = -1;
    WEFT_CHECK(weft_name_of(choice, value, &name));
    WEFT_CHECK(weft_parse(choice, name, &parsed));
    CHECK(parsed == value && strncmp(names, name, strlen(name)) == 0 && names[strlen(name)] == ' ');
    names += strlen(name) + 1;
  }
  CHECK(*names == 0);
}

static void names(void) {
  check_names(WEFT_CHOICE_TYPE, WEFT_FLOAT32, WEFT_OPAQUE,
              "float32 float64 complex64 complex128 int8 uint8 int16 float16 complex-int8 "
              "complex-uint8 complex-int16 complex-float16 int32 int64 opaque ");
  check_names(WEFT_CHOICE_KIND, WEFT_KIND_NONE, WEFT_KIND_DST4,
              "none fft rfft dct1 dct2 dct3 dct4 dst1 dst2 dst3 dst4 ");
  check_names(WEFT_CHOICE_NORM, WEFT_NORM_NONE, WEFT_NORM_FORWARD, "none backward ortho forward ");
  check_names(WEFT_CHOICE_DEVICE, WEFT_CPU, WEFT_GPU, "cpu gpu ");
  check_names(WEFT_CHOICE_ENGINE, WEFT_ENGINE_AUTOMATIC, WEFT_ENGINE_VKFFT,
              "auto weft fftw mkl cufft vkfft ");
  check_names(WEFT_CHOICE_TRANSPORT, WEFT_TRANSPORT_AUTOMATIC, WEFT_TRANSPORT_NVSHMEM_PIPELINED,
              "auto shared alltoall datatype p2p pipelined ipc nccl nccl-pipelined nvshmem "
              "nvshmem-pipelined ");
  check_names(WEFT_CHOICE_EFFORT, WEFT_EFFORT_ESTIMATE, WEFT_EFFORT_PATIENT,
              "estimate measure patient ");
}

static double complex cosine_mode(int i, int j, int c) {
  double sum = 0;
  for (int k = 0; k < 5; ++k) sum += 2 * creal(sample(i, j, k) * turns((k + 0.5) * c / 10));
  return sum;
}

/* Of two samples along axis 0, and with the modes 0, 1 and -1 of axis 1. */
static double complex padded_mode(int a, int b, int c) {
  double complex sum = 0;
  for (int n = 0; n < 60; ++n) {
    const int i = n / 30, j = n / 5 % 6, k = n % 5;
    sum += sample(i, j, k) * turns(a * i / 4.0 + (b == 2 ? -1 : b) * j / 6.0 + c * k / 5.0);
  }
  return sum;
}

static void transforms(void) {
  weft_plan* plan = NULL;
  WEFT_CHECK(weft_create_transform(&plan, MPI_COMM_WORLD, SHAPE, WEFT_FLOAT64, NULL));
  double values[4];
  WEFT_CHECK(weft_get_wavenumbers(plan, 0, values, 4));
  CHECK(values[1] == 1 && values[2] == -2 && values[3] == -1);
  WEFT_CHECK(weft_get_weights(plan, 2, values, 4));
  CHECK(values[0] == 1 && values[2] == 2);
  const char* text = NULL;
  WEFT_CHECK(weft_get_report(plan, WEFT_JSON, &text));
  CHECK(text[0] == '{');
  WEFT_CHECK(weft_dry_run(64, 8, 9, SHAPE, WEFT_COMPLEX64, NULL, WEFT_TEXT, &text));
  CHECK(text[0] != '{' && text[0] != 0);
  weft_info info = checked(plan, mode, 1, 120);
  CHECK(same(info.input_shape, SHAPE) && same(info.output_shape, WEFT_INDICES(4, 6, 3)) &&
        same(info.grid, WEFT_INDICES(4)));
  CHECK(same(info.kinds, WEFT_INDICES(WEFT_KIND_FFT, WEFT_KIND_FFT, WEFT_KIND_RFFT)) &&
        info.device == WEFT_CPU && info.stream == NULL);
  CHECK(info.input_element.type == WEFT_FLOAT64 && info.output_element.type == WEFT_COMPLEX128);

  weft_options options = weft_default_options();
  options.batch = 2;
  options.in_place = 1;
  options.norm = WEFT_NORM_ORTHO;
  options.threads = 2;
  options.engine = WEFT_ENGINE_WEFT;
  options.transport = WEFT_TRANSPORT_PIPELINED;
  options.pipeline_depth = 2;
  options.first_slab = options.last_slab = 0;
  info = checked(transform(WEFT_FLOAT64, &options), mode, 1 / sqrt(120), 1);
  CHECK(info.in_place && info.in_place_bytes >= 2 * 2 * 3 * 6 * sizeof(double) &&
        same(info.grid, WEFT_INDICES(2, 2)));
  CHECK(info.threads == 2 && info.engine == WEFT_ENGINE_WEFT &&
        info.transport == WEFT_TRANSPORT_PIPELINED &&
        info.network_transport == WEFT_TRANSPORT_PIPELINED);

  options = weft_default_options();
  options.kinds = WEFT_INDICES(WEFT_KIND_NONE, WEFT_KIND_NONE, WEFT_KIND_DCT2);
  options.whole_axes = WEFT_INDICES(0);
  options.grid = WEFT_INDICES(4);
  plan = transform(WEFT_FLOAT64, &options);
  CHECK(layout_of(plan, WEFT_INPUT).box.upper.values[0] == 4);
  checked(plan, cosine_mode, 1, 10);

  options = weft_default_options();
  options.samples = WEFT_INDICES(2, 6, 5);
  options.modes = WEFT_INDICES(4, 3, 5);
  CHECK(same(checked(transform(WEFT_COMPLEX128, &options), padded_mode, 1, 0).output_shape,
             options.modes));

  options = weft_default_options();
  WEFT_CHECK(weft_split_box(SHAPE, WEFT_INDICES(2, 1, 2), rank, &options.input.box));
  options.input.strides = WEFT_INDICES(100, 1, 10);
  WEFT_CHECK(weft_pencil(SHAPE, WEFT_INDICES(2, 2), 0, rank, 1, &options.output));
  options.middle_ranks = 2;
  plan = transform(WEFT_COMPLEX128, &options);
  CHECK(same(layout_of(plan, WEFT_INPUT).box.lower, WEFT_INDICES(rank / 2 * 2, 0, rank % 2 * 3)));
  CHECK(same(layout_of(plan, WEFT_INPUT).order, WEFT_INDICES(0, 2, 1)) &&
        layout_of(plan, WEFT_OUTPUT).strides.values[0] == 1);
  checked(plan, mode, 1, 120);

  options = weft_default_options();
  options.origin = WEFT_INDICES(1, 2, 3);
  options.output_like_input = 1;
  plan = transform(WEFT_COMPLEX64, &options);
  CHECK(same(layout_of(plan, WEFT_OUTPUT).box.lower, WEFT_INDICES(1 + rank, 2, 3)) &&
        layout_of(plan, WEFT_OUTPUT).size == 30);
  weft_destroy_plan(plan);
}

static void tuning(void) {
  const char* path = "release_c_tuning.json";
  weft_options options = weft_default_options();
  options.effort = WEFT_EFFORT_PATIENT;
  options.wisdom = path;
  options.time_limit = 0.2;
  options.warmup_runs = 0;
  options.timed_runs = 1;
  options.tuned_transports = 1 << WEFT_TRANSPORT_ALLTOALL;
  options.tune_kernels = 0;
  options.kernel_candidates = 2;
  options.log_tuning = 0;
  CHECK(checked(transform(WEFT_COMPLEX128, &options), mode, 1, 120).transport ==
        WEFT_TRANSPORT_ALLTOALL);
  CHECK(rank != 0 || remove(path) == 0);
}

static void buffers_and_errors(void) {
  weft_options options = weft_default_options();
  options.batch = 8;
  options.split_batch = 1;
  options.input.separate = 1;
  options.output.batch_stride = 130;
  weft_plan* plan = transform(WEFT_COMPLEX128, &options);
  const weft_layout out = layout_of(plan, WEFT_OUTPUT);
  CHECK(out.batch == 2 && out.first_batch == 2 * rank && out.batch_stride == 130 &&
        out.size == 250);
  weft_layout dense;
  WEFT_CHECK(weft_dense_layout(&(weft_box){NO_INDICES, SHAPE}, NO_INDICES, 1, &dense));
  double complex first[120], second[120], output[250];
  SET(dense, 2, first, sample);
  SET(dense, 2, second, sample);
  const weft_buffer entries[] = {weft_buffer_of(first), weft_buffer_of(second)};
  weft_buffer source = weft_buffer_of(NULL), destination = weft_buffer_of(output);
  source.entries = entries;
  source.entry_count = 2;
  CHECK(destination.bytes == WEFT_UNKNOWN_BYTES);
  destination.bytes = rank == 1 ? 16 : sizeof output;
  CHECK(weft_execute(plan, WEFT_ACTION_FORWARD, source, destination, NULL) ==
        WEFT_ERROR_INVALID_ARGUMENT);
  destination.bytes = sizeof output;
  destination.fault = rank == 2 ? "the binding's reason" : NULL;
  CHECK(weft_execute(plan, WEFT_ACTION_FORWARD, source, destination, NULL) ==
        WEFT_ERROR_INVALID_ARGUMENT);
  CHECK(strstr(weft_last_error(), "the binding's reason") != NULL);
  destination.fault = NULL;
  destination.layout = &out;
  destination.element.type = WEFT_COMPLEX128;
  FENCED(weft_call) call;
  FENCE(call);
  call.value = weft_default_call();
  call.value.has_stream = call.value.time_stages = 1;
  WEFT_CHECK(weft_execute(plan, WEFT_ACTION_FORWARD, source, destination, &call.value));
  CHECK(HOLDS(out, 2, output, mode, 1));
  WEFT_CHECK(weft_execute(plan, WEFT_ACTION_BACKWARD, destination, source, NULL));
  CHECK(HOLDS(dense, 2, second, sample, 120));
  weft_destroy_plan(plan);
  weft_destroy_plan(NULL);
}

static void workspaces(void) {
  weft_options options = weft_default_options();
  options.defer_workspace = 1;
  weft_plan* plan = transform(WEFT_COMPLEX128, &options);
  const weft_info info = info_of(plan);
  weft_workspace *made = NULL, *wrapped = NULL, *got = NULL;
  WEFT_CHECK(weft_create_workspace(&made, MPI_COMM_WORLD, info.workspace_bytes, WEFT_CPU,
                                   WEFT_TRANSPORT_AUTOMATIC));
  WEFT_CHECK(weft_set_workspace(plan, made));
  weft_destroy_workspace(made);
  checked(plan, mode, 1, 120);

  void *memory = NULL, *seen = NULL;
  size_t bytes = 0;
  WEFT_CHECK(weft_allocate(&memory, info.buffer_workspace_bytes, WEFT_CPU));
  WEFT_CHECK(weft_wrap_workspace(&wrapped, memory, info.buffer_workspace_bytes, WEFT_CPU));
  options.defer_workspace = 0;
  options.workspace = wrapped;
  plan = transform(WEFT_COMPLEX128, &options);
  WEFT_CHECK(weft_get_workspace(plan, &got));
  WEFT_CHECK(weft_get_workspace_memory(got, &seen, &bytes));
  CHECK(seen == memory && bytes == info.buffer_workspace_bytes);
  checked(plan, mode, 1, 120);
  weft_destroy_workspace(got);
  weft_destroy_workspace(wrapped);
  WEFT_CHECK(weft_free(memory));
}

/* A raw load, which multiplies by the user's number and fails if that is 0. */
static int load(const weft_run* run) {
  CHECK(run->dimensions == 3 && run->batch == 0 && run->input == NULL);
  for (weft_index n = 0; n < run->count; ++n) {
    int at[] = {run->index[0], run->index[1], run->index[2]};
    at[run->axis] += n;
    const double value = ((double*)run->buffer)[run->offset + n * run->offset_stride];
    CHECK(value == sample(at[0], at[1], at[2]));
    ((double*)run->output)[n * run->output_stride] = value * *(double*)run->user_data;
  }
  return *(double*)run->user_data == 0;
}

/* Takes the fields a and b, and gives 2a and a + 3b. */
static int mix(const weft_run* run) {
  for (weft_index n = 0; n < run->count; ++n) {
    const double complex* in = (const double complex*)run->input + n * run->input_stride;
    double complex* out = (double complex*)run->output + n * run->output_stride;
    const double complex a = in[0], b = in[run->input_field_stride];
    out[0] = 2 * a;
    out[run->output_field_stride] = a + 3 * b;
  }
  return 0;
}

static int reverse_line(const weft_run* run) {
  double line[6];
  CHECK(run->axis == 1 && run->count == 6);
  for (int n = 0; n < 6; ++n) line[5 - n] = ((const double*)run->input)[n * run->input_stride];
  for (int n = 0; n < 6; ++n) ((double*)run->output)[n * run->output_stride] = line[n];
  return 0;
}

static double complex centred_mode(int a, int b, int c) {
  return (c + 1) * mode(a - 2, b - 3, c - 2);
}
static double complex reversed_mode(int a, int b, int c) {
  return mode(a, -b, c) * turns(5 * b / 6.0);
}
static double complex delayed(int i, int j, int k) { return sample((i + 3) % 4, j, k); }

static void operations(void) {
  const double ramp[] = {1, 2, 3, 4, 5};
  weft_operation by_ramp = weft_multiply(ramp, WEFT_FLOAT64);
  by_ramp.strides = WEFT_INDICES(0, 0, 1);
  by_ramp.batch_stride = 0;
  weft_options options = weft_default_options();
  options.forward_load = LIST(weft_centre(), weft_scale(2));
  options.forward_store = LIST(by_ramp);
  checked(transform(WEFT_COMPLEX128, &options), centred_mode, 2, 0);

  double three = 3, zero = 0, input[30];
  double complex output[36];
  weft_operation raw = weft_callback(load, &three);
  raw.raw = 1;
  raw.input.type = raw.output.type = WEFT_FLOAT64;
  raw.cuda_source = "__device__ double f(void*, unsigned long long, void*, void*) { return 0; }";
  raw.cuda_name = "f";
  raw.shared_bytes = 16;
  options = weft_default_options();
  options.forward_load = LIST(raw);
  options.backward_load = LIST(weft_scale(2));
  options.backward_store = LIST(weft_scale(5));
  weft_plan* plan = transform(WEFT_FLOAT64, &options);
  SET(layout_of(plan, WEFT_INPUT), 1, input, sample);
  weft_call call = weft_default_call();
  call.user_data = &zero;
  CHECK(weft_execute(plan, WEFT_ACTION_FORWARD, weft_buffer_of(input), weft_buffer_of(output),
                     &call) == WEFT_ERROR_CALLBACK);
  checked(plan, mode, 3, 30 * 120);

  /* The rows are 1 2 and 0 4, and so their spectra 3 -1 and 4 -4. */
  const unsigned char bytes[] = {129, 130, 128, 132};
  float power[] = {100, 200};
  options = weft_default_options();
  options.batch = 2;
  options.forward_load = LIST(weft_convert(WEFT_UINT8, 128));
  options.forward_store = LIST(weft_squared_magnitude(), weft_sum_batch(2, 1));
  WEFT_CHECK(weft_create_transform(&plan, MPI_COMM_SELF, WEFT_INDICES(2), WEFT_FLOAT32, &options));
  WEFT_CHECK(weft_forward(plan, bytes, power));
  CHECK(fabsf(power[0] - 125) + fabsf(power[1] - 217) < 1e-3);
  weft_destroy_plan(plan);
}

static void convolutions(void) {
  const double complex delay[] = {1, -I, -1, I};
  double complex input[120], output[120];
  weft_operation fields = weft_callback(mix, NULL);
  fields.input_fields = fields.output_fields = 2;
  weft_options options = weft_default_options();
  options.norm = WEFT_NORM_BACKWARD;
  options.batch = 2;
  weft_plan* plan = NULL;
  WEFT_CHECK(weft_create_convolution(&plan, MPI_COMM_WORLD, SHAPE, WEFT_COMPLEX128, WEFT_SPECTRAL,
                                     LIST(weft_multiply_axis(0, delay, WEFT_COMPLEX128, 4), fields),
                                     &options));
  weft_layout layout = layout_of(plan, WEFT_INPUT);
  SET(layout, 2, input, sample);
  WEFT_CHECK(weft_convolve(plan, input, output));
  layout.batch = 1;
  CHECK(HOLDS(layout, 2, output, delayed, 2) &&
        HOLDS(layout, 2, output + layout.batch_stride, delayed, 4));
  CHECK(layout_of(plan, WEFT_MIDDLE).box.upper.values[0] == 4);
  weft_destroy_plan(plan);

  weft_operation lines = weft_callback(reverse_line, NULL);
  lines.line_axis = 1;
  options.batch = 1;
  WEFT_CHECK(weft_create_convolution(&plan, MPI_COMM_WORLD, SHAPE, WEFT_FLOAT64, WEFT_PHYSICAL,
                                     LIST(lines), &options));
  SET(layout_of(plan, WEFT_INPUT), 2, input, mode);
  WEFT_CHECK(weft_execute(plan, WEFT_ACTION_CONVOLVE, weft_buffer_of(input), weft_buffer_of(output),
                          NULL));
  CHECK(HOLDS(layout_of(plan, WEFT_OUTPUT), 2, output, reversed_mode, 1));
  weft_destroy_plan(plan);
}

static double complex periodic(int i, int j, int k) { return sample((i + 4) % 4, j, k); }

static void exchanges(void) {
  const weft_box whole = {WEFT_INDICES(0, 0, 0), SHAPE};
  const weft_element real = {WEFT_FLOAT64, 0};
  weft_box box;
  weft_layout columns, all;
  weft_placement placement;
  WEFT_CHECK(weft_split_box(SHAPE, WEFT_INDICES(1, 2, 2), rank, &box));
  WEFT_CHECK(weft_dense_layout(&box, WEFT_INDICES(2, 1, 0), 1, &columns));
  WEFT_CHECK(weft_placement_of(&columns, &placement));
  CHECK(same(placement.strides, WEFT_INDICES(1, 4, 12)));
  weft_plan* plan = NULL;
  WEFT_CHECK(weft_create_redistribution(&plan, MPI_COMM_WORLD, &whole,
                                        (weft_element){WEFT_OPAQUE, 16}, NULL, &placement, NULL));
  checked(plan, sample, 1, 1);

  double part[36], gathered[120], array[90] = {0};
  SET(columns, 1, part, sample);
  WEFT_CHECK(
      weft_dense_layout(rank == 2 ? &whole : &(weft_box){SHAPE, SHAPE}, NO_INDICES, 1, &all));
  weft_buffer source = weft_buffer_of(part), destination = weft_buffer_of(gathered);
  source.layout = &columns;
  destination.layout = &all;
  source.element = destination.element = real;
  WEFT_CHECK(weft_copy_array(MPI_COMM_WORLD, source, destination));
  CHECK(HOLDS(all, 1, gathered, sample, 1));

  WEFT_CHECK(weft_create_halo(&plan, MPI_COMM_WORLD, &whole, real, NULL, WEFT_INDICES(1, 0, 0),
                              WEFT_INDICES(0), NULL));
  const weft_layout grown = layout_of(plan, WEFT_INPUT), interior = layout_of(plan, WEFT_INTERIOR);
  CHECK(grown.size == 90 && weft_offset(&grown, interior.box.lower) == 30);
  SET(interior, 1, array + 30, sample);
  WEFT_CHECK(weft_fill_halo(plan, array));
  CHECK(HOLDS(grown, 1, array, periodic, 1));
  WEFT_CHECK(weft_sum_halo(plan, array));
  WEFT_CHECK(
      weft_start(plan, WEFT_ACTION_FILL_HALO, weft_buffer_of(NULL), weft_buffer_of(array), NULL));
  WEFT_CHECK(weft_finish(plan));
  CHECK(HOLDS(grown, 1, array, periodic, 3));
  WEFT_CHECK(
      weft_execute(plan, WEFT_ACTION_SUM_HALO, weft_buffer_of(NULL), weft_buffer_of(array), NULL));
  CHECK(HOLDS(interior, 1, array + 30, sample, 9));
  weft_destroy_plan(plan);
}

static void* place(int source, size_t count, void* user_data) {
  return (int*)user_data + (3 - source) * count;
}

static void sparse(weft_sparse_algorithm algorithm) {
  weft_sparse* alltoall = NULL;
  WEFT_CHECK(weft_create_sparse(&alltoall, MPI_COMM_WORLD, algorithm));
  const int data[] = {rank, rank + 10, rank + 20, rank + 30};
  const size_t ones[] = {1, 1, 1, 1}, counts[] = {1, 2};
  FENCED(weft_outbox) outbox;
  FENCE(outbox);
  outbox.value = weft_outbox_of(data, sizeof(int), 4, ones, NULL);
  void* received = NULL;
  size_t count = 0;
  WEFT_CHECK(weft_exchange(alltoall, &outbox.value, &received, &count));
  CHECK(count == 4 && ((int*)received)[3] == 10 * rank + 3);
  WEFT_CHECK(weft_free(received));
  int room[4];
  WEFT_CHECK(weft_exchange_each(alltoall, &outbox.value, place, room, NULL));
  CHECK(room[0] == 10 * rank + 3 && room[3] == 10 * rank);

  const int next[] = {(rank + 1) % 4, (rank + 1) % 4}, previous = (rank + 3) % 4;
  const void* messages[] = {data + 3, data};
  MPI_Datatype type = MPI_INT;
  outbox.value = weft_outbox_of(NULL, 0, 2, counts, next);
  outbox.value.messages = messages;
  outbox.value.datatype = &type;
  WEFT_CHECK(weft_exchange_into(alltoall, &outbox.value, room, 4, &count));
  CHECK(count == 3 && room[0] == previous + 30 && room[2] == previous + 10);
  const weft_arrival* arrivals = NULL;
  WEFT_CHECK(weft_get_arrivals(alltoall, &arrivals, &count));
  CHECK(count == 2 && arrivals[1].source == previous && arrivals[1].count == 2);
  outbox.value.fault = rank == 0 ? "a fault" : NULL;
  CHECK(weft_exchange_into(alltoall, &outbox.value, room, 4, NULL) == WEFT_ERROR_INVALID_ARGUMENT);
  weft_destroy_sparse(alltoall);
}

static void devices_and_memory(void) {
  CHECK(!weft_is_fallback() && weft_device_count() >= 0);
  WEFT_CHECK(weft_initialize_device(MPI_COMM_WORLD, WEFT_CPU, 0, WEFT_ANY_DEVICE));
  const char* text = NULL;
  WEFT_CHECK(weft_get_obstacle(MPI_COMM_WORLD, WEFT_CPU, WEFT_CHOICE_TRANSPORT, WEFT_TRANSPORT_P2P,
                               &text));
  CHECK(*text == 0);
  WEFT_CHECK(weft_set_device(WEFT_HOST_DEVICE));
  CHECK(weft_current_device() == WEFT_HOST_DEVICE && weft_device_type() == WEFT_CPU);
  weft_options options = weft_default_options();
  options.device = WEFT_GPU;
  CHECK(checked(transform(WEFT_COMPLEX128, &options), mode, 1, 120).device == WEFT_CPU);
  options.require_device = 1;
  weft_plan* plan = NULL;
  CHECK(weft_create_transform(&plan, MPI_COMM_WORLD, SHAPE, WEFT_FLOAT32, &options) ==
        WEFT_ERROR_UNAVAILABLE);
  WEFT_CHECK(weft_describe_device("> ", &text));
  CHECK(text[0] == '>');
  size_t free_bytes = 0, total_bytes = 0;
  WEFT_CHECK(weft_memory_info(&free_bytes, &total_bytes));
  CHECK(total_bytes > 0 && free_bytes <= total_bytes);
  CHECK(weft_log_memory(".", "tag") == WEFT_ERROR_IO);

  void* memory = NULL;
  WEFT_CHECK(weft_allocate(&memory, 1 << 20, WEFT_CPU));
  FENCED(weft_allocations) held;
  FENCE(held);
  WEFT_CHECK(weft_get_allocations(WEFT_CPU, &held.value));
  CHECK(INTACT(held) && held.value.live_count > 0 && held.value.live_bytes >= 1 << 20);
  CHECK(held.value.peak_count >= held.value.live_count &&
        held.value.peak_bytes >= held.value.live_bytes);
  WEFT_CHECK(weft_copy_bytes(memory, "weft", 4, NULL));
  WEFT_CHECK(weft_zero_bytes((char*)memory + 2, 1, NULL));
  WEFT_CHECK(weft_synchronize(NULL));
  CHECK(memcmp(memory, "we\0t", 5) == 0);
  WEFT_CHECK(weft_free(memory));
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  names();
  transforms();
  tuning();
  buffers_and_errors();
  workspaces();
  operations();
  convolutions();
  exchanges();
  sparse(WEFT_SPARSE_NBX);
  sparse(WEFT_SPARSE_PCX);
  sparse(WEFT_SPARSE_RSX);
  devices_and_memory();
  MPI_Finalize();
  return 0;
}
