#ifndef WEFT_C_STATUS_H
#define WEFT_C_STATUS_H

#include "weft/export.hpp"

#ifdef __cplusplus
extern "C" {
#endif

/* A collective call returns the same status, with the same message, on every rank. */
typedef enum weft_status {
  WEFT_SUCCESS,
  WEFT_ERROR_INVALID_ARGUMENT,
  /* A device, engine or transport that was asked for cannot be used here. */
  WEFT_ERROR_UNAVAILABLE,
  WEFT_ERROR_OUT_OF_MEMORY,
  WEFT_ERROR_MPI,
  WEFT_ERROR_DEVICE,
  /* A callback failed or did not compile. */
  WEFT_ERROR_CALLBACK,
  WEFT_ERROR_IO,
  WEFT_ERROR_INTERNAL
} weft_status;

/* The message of this thread's latest failure, valid until its next. */
WEFT_API const char* weft_last_error(void);

/* Prints that message after the place, and ends all processes of the job. */
WEFT_API void weft_abort(const char* file, int line);

#define WEFT_CHECK(call)                                        \
  do {                                                          \
    if ((call) != WEFT_SUCCESS) weft_abort(__FILE__, __LINE__); \
  } while (0)

#ifdef __cplusplus
}
#endif

#endif
