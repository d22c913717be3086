#ifndef WEFT_C_LAYOUT_H
#define WEFT_C_LAYOUT_H

#include <stdint.h>

#include "weft/c/choices.h"

#ifdef __cplusplus
extern "C" {
#endif

#define WEFT_MAX_DIMENSIONS 8

typedef int64_t weft_index;

/* One integer per axis, row-major. */
typedef struct weft_indices {
  int count;
  weft_index values[WEFT_MAX_DIMENSIONS];
} weft_indices;

/* As in WEFT_INDICES(4, 6, 10). */
#define WEFT_INDICES(...) \
  ((weft_indices){(int)(sizeof((weft_index[]){__VA_ARGS__}) / sizeof(weft_index)), {__VA_ARGS__}})

/* From `lower` up to, but not including, `upper`. An empty `lower` is the origin. */
typedef struct weft_box {
  weft_indices lower;
  weft_indices upper;
} weft_box;

/* A request for one side of a plan. What is left zero takes the plan's default. */
typedef struct weft_placement {
  /* This rank's part, given by all ranks or by none. An empty part has `upper` equal to `lower`. */
  weft_box box;
  /* In elements. They take the place of `order`, the axes from slowest to fastest. */
  weft_indices strides;
  weft_indices order;
  weft_index batch_stride;
  /* Each batch entry is an array of its own. */
  int separate;
} weft_placement;

/* Where a rank's elements lie. The one at `box.lower` of the first batch entry has offset 0. */
typedef struct weft_layout {
  weft_box box;
  weft_indices strides;
  weft_index batch;
  weft_index batch_stride;
  weft_index first_batch;
  /* These two follow from the rest, and are only written: the elements that a buffer needs, and the
     axes from slowest to fastest. */
  weft_index size;
  weft_indices order;
} weft_layout;

/* Of the element at the global indices `point`, in the first batch entry. */
static inline weft_index weft_offset(const weft_layout* layout, weft_indices point) {
  weft_index offset = 0;
  for (int axis = 0; axis < point.count; ++axis) {
    offset += (point.values[axis] - layout->box.lower.values[axis]) * layout->strides.values[axis];
  }
  return offset;
}

/* No gaps. An empty `order` is row-major. */
WEFT_API weft_status weft_dense_layout(const weft_box* box, weft_indices order, weft_index batch,
                                       weft_layout* layout);
/* Lets one plan ask for the layout of another. */
WEFT_API weft_status weft_placement_of(const weft_layout* layout, weft_placement* placement);
/* The box of `rank` when `grid` ranks, numbered row-major, share the leading axes. */
WEFT_API weft_status weft_split_box(weft_indices shape, weft_indices grid, int rank, weft_box* box);
WEFT_API weft_status weft_split_box_by(weft_split_rule rule, weft_indices shape, weft_indices grid,
                                       int rank, weft_box* box);
/* The part of `rank` with whole lines along `axis`, which is the fastest if `contiguous`. */
WEFT_API weft_status weft_pencil(weft_indices shape, weft_indices grid, int axis, int rank,
                                 int contiguous, weft_placement* placement);

#ifdef __cplusplus
}
#endif

#endif
