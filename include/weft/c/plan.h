#ifndef WEFT_C_PLAN_H
#define WEFT_C_PLAN_H

#include <mpi.h>

#include "weft/c/options.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A transform, a convolution, a redistribution or a halo exchange. Making and running one are
   collective; queries and destruction are not. Null `options` and `call` take the defaults. */
typedef struct weft_plan weft_plan;

/* `type` is that of the physical side. With `MPI_COMM_SELF`, MPI need not be initialised. */
WEFT_API weft_status weft_create_transform(weft_plan** plan, MPI_Comm comm, weft_indices shape,
                                           weft_type type, const weft_options* options);

/* Where the operations of a convolution act. */
typedef enum weft_domain { WEFT_SPECTRAL, WEFT_PHYSICAL } weft_domain;

WEFT_API weft_status weft_create_convolution(weft_plan** plan, MPI_Comm comm, weft_indices shape,
                                             weft_type type, weft_domain domain,
                                             weft_operations operations,
                                             const weft_options* options);
/* A null placement is split over the communicator's Cartesian grid, or else in slabs. */
WEFT_API weft_status weft_create_redistribution(weft_plan** plan, MPI_Comm comm,
                                                const weft_box* whole, weft_element element,
                                                const weft_placement* input,
                                                const weft_placement* output,
                                                const weft_options* options);
/* The box of `array` is the interior. `widths` has one value for all axes, or one for each. */
WEFT_API weft_status weft_create_halo(weft_plan** plan, MPI_Comm comm, const weft_box* whole,
                                      weft_element element, const weft_placement* array,
                                      weft_indices widths, weft_indices periodic_axes,
                                      const weft_options* options);
/* Null is allowed. */
WEFT_API void weft_destroy_plan(weft_plan* plan);

/* A plan made `in_place` takes the same array twice. */
WEFT_API weft_status weft_forward(weft_plan* plan, const void* input, void* output);
WEFT_API weft_status weft_backward(weft_plan* plan, const void* output, void* input);
WEFT_API weft_status weft_convolve(weft_plan* plan, const void* input, void* output);
WEFT_API weft_status weft_fill_halo(weft_plan* plan, void* data);
WEFT_API weft_status weft_sum_halo(weft_plan* plan, void* data);

typedef enum weft_action {
  WEFT_ACTION_FORWARD,
  WEFT_ACTION_BACKWARD,
  WEFT_ACTION_CONVOLVE,
  WEFT_ACTION_FILL_HALO,
  WEFT_ACTION_SUM_HALO,
  /* Of a power spectrum. The destination is doubles on the host. */
  WEFT_ACTION_SUM_POWER
} weft_action;

/* The five calls above, with checked buffers and options. A halo uses `destination` alone. */
WEFT_API weft_status weft_execute(weft_plan* plan, weft_action action, weft_buffer source,
                                  weft_buffer destination, const weft_call* call);
/* The same in two halves. Only `weft_finish` waits for other ranks, and it reports another rank's
   bad argument if `weft_start` has not. `weft_progress` does all that needs no waiting, and sets
   `*done`, unless that is null, to whether the call is complete. */
WEFT_API weft_status weft_start(weft_plan* plan, weft_action action, weft_buffer source,
                                weft_buffer destination, const weft_call* call);
WEFT_API weft_status weft_progress(weft_plan* plan, int* done);
WEFT_API weft_status weft_finish(weft_plan* plan);

/* For the calls that follow, in every formula of the plan that has this name. Not collective. */
WEFT_API weft_status weft_set_variable(weft_plan* plan, weft_variable variable);

/* Collective. Copies between two arrays that tile the same index space, each with its `layout` and
   `element`, on the host or a GPU. To scatter or gather, give all ranks but one an empty box. */
WEFT_API weft_status weft_copy_array(MPI_Comm comm, weft_buffer source, weft_buffer destination);

typedef enum weft_side {
  /* The source and the destination of a forward call or a convolution. */
  WEFT_INPUT,
  WEFT_OUTPUT,
  /* These two have a layout, but no array: the far side of a convolution, and a halo's array
     without its ghost cells. */
  WEFT_MIDDLE,
  WEFT_INTERIOR,
  /* The same as the output and the input, unless operations change the element or the batch. */
  WEFT_BACKWARD_SOURCE,
  WEFT_BACKWARD_DESTINATION,
  /* Only a layout: the side that has the wavenumbers. */
  WEFT_SPECTRAL_SIDE
} weft_side;

/* The array that a call takes on one side. */
typedef struct weft_side_info {
  size_t size;
  /* This rank's part. */
  weft_layout layout;
  weft_element element;
  /* The global extents and the global batch. */
  weft_indices shape;
  weft_index batch;
  /* What an array needs out of place: each one, if they are separate. */
  size_t bytes;
  int separate;
  /* A raw callback reads or writes it, so calls check nothing about it. */
  int raw;
  /* Calls add to what it holds. */
  int accumulates;
} weft_side_info;

/* Set `info->size` to `sizeof *info` first. */
WEFT_API weft_status weft_get_side(const weft_plan* plan, weft_side side, weft_side_info* info);
WEFT_API weft_status weft_get_layout(const weft_plan* plan, weft_side side, weft_layout* layout);
/* A zeroed array on the plan's device, for `weft_free`. In place, it has room for both sides. */
WEFT_API weft_status weft_allocate_side(const weft_plan* plan, weft_side side, void** data);

/* This rank's parts of the two sides of a transform. */
typedef struct weft_layouts {
  size_t size;
  weft_layout input;
  weft_layout output;
  /* What an array needs for each side, and for both. */
  size_t input_bytes;
  size_t output_bytes;
  size_t in_place_bytes;
  weft_indices grid;
} weft_layouts;

/* Collective. The layouts that `weft_create_transform` would give, without making the plan. Set
   `layouts->size` to `sizeof *layouts` first. With tuning it needs a grid or boxes. */
WEFT_API weft_status weft_plan_layouts(MPI_Comm comm, weft_indices shape, weft_type type,
                                       const weft_options* options, weft_layouts* layouts);

/* What a plan is, and what it chose. */
typedef struct weft_info {
  size_t size;
  weft_indices input_shape;
  weft_indices output_shape;
  /* Of a transform: the `weft_kind` of each axis. */
  weft_indices kinds;
  weft_indices grid;
  weft_element input_element;
  weft_element output_element;
  int in_place;
  weft_device device;
  weft_engine engine;
  /* Inside a node, and between nodes. */
  weft_transport transport;
  weft_transport network_transport;
  int threads;
  void* stream;
  size_t in_place_bytes;
  /* What this rank needs of a created workspace, and of a wrapped one. */
  size_t workspace_bytes;
  size_t buffer_workspace_bytes;
  /* All else that the plan holds on this rank. */
  size_t scratch_bytes;
} weft_info;

/* Set `info->size` to `sizeof *info` first. */
WEFT_API weft_status weft_get_info(const weft_plan* plan, weft_info* info);
/* Of a transform or a convolution: one value for each index of this rank's spectral box along
   `axis`. Wavenumbers are periods in the domain; weights count the modes of the full spectrum that
   an index stands for. */
WEFT_API weft_status weft_get_wavenumbers(const weft_plan* plan, int axis, double* values,
                                          size_t capacity);
WEFT_API weft_status weft_get_weights(const weft_plan* plan, int axis, double* values,
                                      size_t capacity);

typedef enum weft_format { WEFT_TEXT, WEFT_JSON } weft_format;

/* `*text` is valid until this thread's next call that returns a text. */
WEFT_API weft_status weft_get_report(const weft_plan* plan, weft_format format, const char** text);
/* The report of one rank of a job that need not exist. `ranks_per_node` of 0 means one node. */
WEFT_API weft_status weft_dry_run(int ranks, int ranks_per_node, int rank, weft_indices shape,
                                  weft_type type, const weft_options* options, weft_format format,
                                  const char** text);

/* Collective. Memory between stages, for plans that never run at the same time. */
WEFT_API weft_status weft_create_workspace(weft_workspace** workspace, MPI_Comm comm, size_t bytes,
                                           weft_device device, weft_transport transport);
/* The caller's memory, which must outlive the plans that use it. */
WEFT_API weft_status weft_wrap_workspace(weft_workspace** workspace, void* data, size_t bytes,
                                         weft_device device);
/* A new handle to the plan's workspace. */
WEFT_API weft_status weft_get_workspace(const weft_plan* plan, weft_workspace** workspace);
/* Collective. */
WEFT_API weft_status weft_set_workspace(weft_plan* plan, const weft_workspace* workspace);
WEFT_API weft_status weft_get_workspace_memory(const weft_workspace* workspace, void** data,
                                               size_t* bytes);
/* Drops the handle. The memory lasts while a plan uses it. */
WEFT_API void weft_destroy_workspace(weft_workspace* workspace);

#ifdef __cplusplus
}
#endif

#endif
