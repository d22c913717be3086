#ifndef WEFT_C_OPTIONS_H
#define WEFT_C_OPTIONS_H

#include "weft/c/operation.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Structures that start with `size` grow at their end. A program keeps working with a later
   library, which gives the fields beyond `size` their defaults. So make them with the functions
   here, and then change fields. */

typedef struct weft_workspace weft_workspace;

typedef enum weft_direction {
  WEFT_BOTH_DIRECTIONS,
  WEFT_FORWARD_ONLY,
  WEFT_BACKWARD_ONLY
} weft_direction;

/* How many bits of each real travel in messages: all, 32 or 16. */
typedef enum weft_exchange_precision {
  WEFT_EXCHANGE_FULL,
  WEFT_EXCHANGE_SINGLE,
  WEFT_EXCHANGE_HALF
} weft_exchange_precision;

/* "Input" is the physical side and "output" the spectral side, in both directions. */
typedef struct weft_options {
  size_t size;

  /* These serve all plans. */
  weft_index batch;
  int in_place;
  weft_device device;
  int require_device;
  int threads;
  /* A `cudaStream_t`, for calls that name none. */
  void* stream;
  weft_transport transport;
  int pipeline_depth;
  const weft_workspace* workspace;
  int defer_workspace;

  weft_effort effort;
  const char* wisdom;
  double time_limit;
  int warmup_runs;
  int timed_runs;
  /* The transports that tuning may pick, as bits `1 << WEFT_TRANSPORT_...`; 0 allows all. */
  int tuned_transports;
  int tune_kernels;
  int kernel_candidates;
  int log_tuning;

  /* The rest serve transforms and convolutions. One `weft_kind` for all axes, or one for each. */
  weft_indices kinds;
  weft_norm norm;
  weft_engine engine;
  weft_indices modes;
  weft_indices samples;
  weft_placement input;
  weft_placement output;
  weft_indices origin;
  weft_indices grid;
  weft_indices whole_axes;
  /* Give the output the split and memory order of the input, in place of the cheapest. */
  int output_like_input;
  int split_batch;
  int first_slab;
  int last_slab;
  int middle_ranks;
  weft_operations forward_load;
  weft_operations forward_store;
  weft_operations backward_load;
  weft_operations backward_store;

  /* For all plans. If not null, tuning calls it before each run. A result other than 0 on any rank
     ends planning with `WEFT_ERROR_INTERRUPTED` on all. */
  int (*interrupted)(void* interrupt_data);
  void* interrupt_data;

  /* For transforms. A plan of one direction spares the time and memory of the other. */
  weft_direction direction;
  /* For transforms and convolutions. A call may leave any values in its source, although that is
     declared `const`, where that spares workspace. */
  int overwrite_source;
  /* For transforms and convolutions: how the built-in layouts share an axis. */
  weft_split_rule split_rule;
  /* For all plans: the most bytes of workspace on any rank; 0 sets none. */
  size_t workspace_limit;
  /* For transforms and convolutions. */
  weft_exchange_precision exchange_precision;
} weft_options;

static inline weft_options weft_default_options(void) {
  weft_options options;
  memset(&options, 0, sizeof options);
  options.size = sizeof options;
  options.batch = 1;
  options.time_limit = 60;
  options.warmup_runs = 2;
  options.timed_runs = 5;
  options.tune_kernels = 1;
  options.kernel_candidates = 4;
  options.first_slab = 1;
  options.last_slab = 1;
  return options;
}

/* Options of one call. */
typedef struct weft_call {
  size_t size;
  /* With `has_stream`, `stream` takes the place of the plan's. */
  int has_stream;
  /* Wait for each stage, and keep its time for the report. */
  int time_stages;
  void* stream;
  /* If not null, takes the place of every callback's. */
  void* user_data;
} weft_call;

static inline weft_call weft_default_call(void) {
  weft_call call;
  memset(&call, 0, sizeof call);
  call.size = sizeof call;
  return call;
}

#define WEFT_UNKNOWN_BYTES SIZE_MAX

/* An array, with whatever the caller knows about it. The plan checks that. */
typedef struct weft_buffer {
  void* data;
  size_t bytes;
  weft_element element;
  const weft_layout* layout;
  /* For a side that was planned as `separate`, in place of the rest: one for each batch entry. */
  const struct weft_buffer* entries;
  size_t entry_count;
  /* For bindings: if not null, why this is unusable. The call then fails on all ranks. */
  const char* fault;
} weft_buffer;

static inline weft_buffer weft_buffer_of(const void* data) {
  weft_buffer buffer;
  memset(&buffer, 0, sizeof buffer);
  buffer.data = (void*)data;
  buffer.bytes = WEFT_UNKNOWN_BYTES;
  return buffer;
}

#ifdef __cplusplus
}
#endif

#endif
