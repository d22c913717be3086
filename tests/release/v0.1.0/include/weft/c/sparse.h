#ifndef WEFT_C_SPARSE_H
#define WEFT_C_SPARSE_H

#include <mpi.h>
#include <string.h>

#include "weft/c/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An all-to-all, on host memory, in which receivers do not know their senders. Making one and every
   exchange are collective. Messages arrive by ascending source, and in order from each. */
typedef struct weft_sparse weft_sparse;

typedef enum weft_sparse_algorithm {
  WEFT_SPARSE_NBX,
  WEFT_SPARSE_PCX,
  WEFT_SPARSE_RSX
} weft_sparse_algorithm;

/* What one rank sends. Counts are in elements, and empty messages are skipped. */
typedef struct weft_outbox {
  size_t size;
  size_t element_bytes;
  /* If not null, a committed datatype whose extent takes the place of `element_bytes`. */
  const MPI_Datatype* datatype;
  size_t message_count;
  const size_t* counts;
  /* They may repeat. If null, message r goes to rank r. */
  const int* destinations;
  /* The messages lie back to back at `data`, unless `messages` gives the address of each. */
  const void* data;
  const void* const* messages;
  /* For bindings: if not null, why this is unusable. The call then fails on all ranks. */
  const char* fault;
} weft_outbox;

static inline weft_outbox weft_outbox_of(const void* data, size_t element_bytes,
                                         size_t message_count, const size_t* counts,
                                         const int* destinations) {
  weft_outbox outbox;
  memset(&outbox, 0, sizeof outbox);
  outbox.size = sizeof outbox;
  outbox.element_bytes = element_bytes;
  outbox.message_count = message_count;
  outbox.counts = counts;
  outbox.destinations = destinations;
  outbox.data = data;
  return outbox;
}

typedef struct weft_arrival {
  int source;
  size_t count;
} weft_arrival;

/* Returns room for one message, or null to discard it. */
typedef void* (*weft_place_function)(int source, size_t count, void* user_data);

WEFT_API weft_status weft_create_sparse(weft_sparse** sparse, MPI_Comm comm,
                                        weft_sparse_algorithm algorithm);
WEFT_API void weft_destroy_sparse(weft_sparse* sparse);

/* Each sets `*count`, unless that is null, to the elements received. The first puts them in new
   memory, for `weft_free`. */
WEFT_API weft_status weft_exchange(weft_sparse* sparse, const weft_outbox* outbox, void** data,
                                   size_t* count);
/* More than `capacity` elements are an error on all ranks. */
WEFT_API weft_status weft_exchange_into(weft_sparse* sparse, const weft_outbox* outbox, void* data,
                                        size_t capacity, size_t* count);
WEFT_API weft_status weft_exchange_each(weft_sparse* sparse, const weft_outbox* outbox,
                                        weft_place_function place, void* user_data, size_t* count);
/* The messages of the latest exchange, valid until the next. */
WEFT_API weft_status weft_get_arrivals(weft_sparse* sparse, const weft_arrival** arrivals,
                                       size_t* count);

#ifdef __cplusplus
}
#endif

#endif
