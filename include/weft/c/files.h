#ifndef WEFT_C_FILES_H
#define WEFT_C_FILES_H

#include "weft/c/plan.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weft_file_options {
  size_t size;
  /* Cells on both sides of each axis that a layout includes, and that are left out of the file. */
  weft_indices ghosts;
  /* The file holds only values. By default they have the array's shape and type. */
  int raw;
  weft_indices raw_shape;
  const char* raw_type;
  weft_index raw_offset;
  /* A write waits until the data is on the disk. */
  int durable;
} weft_file_options;

static inline weft_file_options weft_default_file_options(void) {
  weft_file_options options;
  memset(&options, 0, sizeof options);
  options.size = sizeof options;
  return options;
}

typedef struct weft_file_info {
  size_t size;
  weft_indices shape;
  /* As NumPy spells it, and what NumPy would transform it in. */
  char dtype[8];
  weft_type type;
} weft_file_info;

/* All are collective, and take null `options`. A `location` is "run.h5:/group/dataset", a name that
   ends in ".raw", or else a .npy file. A buffer needs its `layout` and `element`. */

/* Set `info->size` to `sizeof *info` first. */
WEFT_API weft_status weft_inspect_file(MPI_Comm comm, const char* location,
                                       const weft_file_options* options, weft_file_info* info);
WEFT_API weft_status weft_read_array(MPI_Comm comm, const char* location, weft_buffer destination,
                                     const weft_file_options* options);
WEFT_API weft_status weft_write_array(MPI_Comm comm, const char* location, weft_buffer source,
                                      const weft_file_options* options);

#ifdef __cplusplus
}
#endif

#endif
