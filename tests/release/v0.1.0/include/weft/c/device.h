#ifndef WEFT_C_DEVICE_H
#define WEFT_C_DEVICE_H

#include <mpi.h>

#include "weft/c/choices.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Device numbers other than those of GPUs, which count from 0. */
enum { WEFT_HOST_DEVICE = -1, WEFT_ANY_DEVICE = -2 };

/* Collective and optional. Makes GPU `number` current or, unless it is `required`, falls back to
   the host on all ranks. With `MPI_COMM_SELF`, MPI need not be initialised. */
WEFT_API weft_status weft_initialize_device(MPI_Comm comm, weft_device device, int required,
                                            int number);
WEFT_API weft_status weft_set_device(int number);
WEFT_API int weft_current_device(void);
WEFT_API int weft_device_count(void);
WEFT_API weft_device weft_device_type(void);
/* Whether a GPU was asked for and the host stands in. */
WEFT_API int weft_is_fallback(void);

WEFT_API weft_status weft_memory_info(size_t* free_bytes, size_t* total_bytes);
/* Appends the line "tag free total" to a file. */
WEFT_API weft_status weft_log_memory(const char* path, const char* tag);

typedef struct weft_allocations {
  size_t live_count;
  size_t live_bytes;
  size_t peak_count;
  size_t peak_bytes;
} weft_allocations;

WEFT_API weft_status weft_get_allocations(weft_device device, weft_allocations* allocations);

/* The texts of these two are valid until this thread's next call that returns a text. */
WEFT_API weft_status weft_describe_device(const char* prefix, const char** text);
/* Collective. Why this rank cannot use an engine or a transport, or "" if it can. */
WEFT_API weft_status weft_get_obstacle(MPI_Comm comm, weft_device device, weft_choice choice,
                                       int value, const char** text);

/* Zeroed, aligned to 256 bytes, and null for a size of 0. After a fallback it is host memory. */
WEFT_API weft_status weft_allocate(void** data, size_t bytes, weft_device device);
/* Null is allowed. Any other pointer that Weft did not allocate is refused. */
WEFT_API weft_status weft_free(void* data);
/* These take any kind of memory, come after the work on `stream`, and wait for the end. */
WEFT_API weft_status weft_copy_bytes(void* to, const void* from, size_t bytes, void* stream);
WEFT_API weft_status weft_zero_bytes(void* data, size_t bytes, void* stream);
WEFT_API weft_status weft_synchronize(void* stream);

#ifdef __cplusplus
}
#endif

#endif
