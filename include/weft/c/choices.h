#ifndef WEFT_C_CHOICES_H
#define WEFT_C_CHOICES_H

#include <stddef.h>

#include "weft/c/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Transforms compute in the four after the first. Complex numbers are pairs, real part first. */
typedef enum weft_type {
  WEFT_UNSPECIFIED,
  WEFT_FLOAT32,
  WEFT_FLOAT64,
  WEFT_COMPLEX64,
  WEFT_COMPLEX128,
  WEFT_INT8,
  WEFT_UINT8,
  WEFT_INT16,
  WEFT_FLOAT16,
  WEFT_COMPLEX_INT8,
  WEFT_COMPLEX_UINT8,
  WEFT_COMPLEX_INT16,
  WEFT_COMPLEX_FLOAT16,
  WEFT_INT32,
  WEFT_INT64,
  /* Any other type, known by its size. */
  WEFT_OPAQUE
} weft_type;

/* Only `WEFT_OPAQUE` needs its `bytes` given. */
typedef struct weft_element {
  weft_type type;
  size_t bytes;
} weft_element;

typedef enum weft_kind {
  WEFT_KIND_NONE,
  WEFT_KIND_FFT,
  WEFT_KIND_RFFT,
  WEFT_KIND_DCT1,
  WEFT_KIND_DCT2,
  WEFT_KIND_DCT3,
  WEFT_KIND_DCT4,
  WEFT_KIND_DST1,
  WEFT_KIND_DST2,
  WEFT_KIND_DST3,
  WEFT_KIND_DST4,
  WEFT_KIND_R2HC,
  WEFT_KIND_HC2R,
  WEFT_KIND_DHT
} weft_kind;

/* P ranks share n points evenly, or in blocks of ceil(n / P) as in FFTW-MPI. */
typedef enum weft_split_rule { WEFT_SPLIT_BALANCED, WEFT_SPLIT_FFTW } weft_split_rule;

typedef enum weft_norm {
  WEFT_NORM_NONE,
  WEFT_NORM_BACKWARD,
  WEFT_NORM_ORTHO,
  WEFT_NORM_FORWARD
} weft_norm;

typedef enum weft_device { WEFT_CPU, WEFT_GPU } weft_device;

typedef enum weft_engine {
  WEFT_ENGINE_AUTOMATIC,
  WEFT_ENGINE_WEFT,
  WEFT_ENGINE_FFTW,
  WEFT_ENGINE_MKL,
  WEFT_ENGINE_CUFFT,
  WEFT_ENGINE_VKFFT
} weft_engine;

typedef enum weft_transport {
  WEFT_TRANSPORT_AUTOMATIC,
  WEFT_TRANSPORT_SHARED,
  WEFT_TRANSPORT_ALLTOALL,
  WEFT_TRANSPORT_DATATYPE,
  WEFT_TRANSPORT_P2P,
  WEFT_TRANSPORT_PIPELINED,
  WEFT_TRANSPORT_IPC,
  WEFT_TRANSPORT_NCCL,
  WEFT_TRANSPORT_NCCL_PIPELINED,
  WEFT_TRANSPORT_NVSHMEM,
  WEFT_TRANSPORT_NVSHMEM_PIPELINED
} weft_transport;

typedef enum weft_effort {
  WEFT_EFFORT_ESTIMATE,
  WEFT_EFFORT_MEASURE,
  WEFT_EFFORT_PATIENT
} weft_effort;

/* The enumerations above, for the two calls below. */
typedef enum weft_choice {
  WEFT_CHOICE_TYPE,
  WEFT_CHOICE_KIND,
  WEFT_CHOICE_NORM,
  WEFT_CHOICE_DEVICE,
  WEFT_CHOICE_ENGINE,
  WEFT_CHOICE_TRANSPORT,
  WEFT_CHOICE_EFFORT,
  WEFT_CHOICE_SPLIT_RULE
} weft_choice;

/* Such as "nccl-pipelined". The name is static. */
WEFT_API weft_status weft_name_of(weft_choice choice, int value, const char** name);
WEFT_API weft_status weft_parse(weft_choice choice, const char* name, int* value);

#ifdef __cplusplus
}
#endif

#endif
