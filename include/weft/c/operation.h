#ifndef WEFT_C_OPERATION_H
#define WEFT_C_OPERATION_H

#include <string.h>

#include "weft/c/choices.h"
#include "weft/c/layout.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Neighbouring elements along one axis, as a CPU callback gets them. Strides count elements.
   `input` and `output` may be the same memory. Callbacks run on several threads at once. */
typedef struct weft_run {
  /* Null for a raw load. */
  const void* input;
  weft_index input_stride;
  /* Null for a raw store. */
  void* output;
  weft_index output_stride;
  weft_index count;
  /* The global index of the first element, which grows by one along `axis`. */
  const weft_index* index;
  int dimensions;
  int axis;
  weft_index batch;
  /* The caller's array, and the first element's offset in it. */
  void* buffer;
  weft_index offset;
  weft_index offset_stride;
  /* From one field to the next, where the callback sees all fields. */
  weft_index input_field_stride;
  weft_index output_field_stride;
  void* user_data;
} weft_run;

/* Any result but 0 fails the call, with `WEFT_ERROR_CALLBACK` on all ranks. */
typedef int (*weft_run_function)(const weft_run* run);

typedef enum weft_operation_kind {
  WEFT_OPERATION_CALLBACK,
  WEFT_OPERATION_CONVERT,
  WEFT_OPERATION_SCALE,
  WEFT_OPERATION_MULTIPLY,
  WEFT_OPERATION_MULTIPLY_AXIS,
  WEFT_OPERATION_CENTRE,
  WEFT_OPERATION_SQUARED_MAGNITUDE,
  WEFT_OPERATION_SUM_BATCH,
  WEFT_OPERATION_FORMULA,
  WEFT_OPERATION_TRIDIAGONAL
} weft_operation_kind;

/* A name in a formula, for a number or an array. `weft_set_variable` changes it between calls. */
typedef struct weft_variable {
  const char* name;
  weft_type type;
  int is_array;
  double real;
  double imaginary;
  /* An array lies as that of `weft_multiply` does. It may be null until the first call. */
  const void* data;
  weft_indices strides;
  weft_index batch_stride;
} weft_variable;

/* Made by one of the functions below, after which the fields of its kind may be changed. */
typedef struct weft_operation {
  size_t size;
  weft_operation_kind kind;
  /* The arguments of the ready-made operations. */
  weft_type type;
  double value;
  const void* factors;
  weft_index count;
  int axis;
  int accumulate;
  /* Of `weft_multiply`'s array. By default it lies as the caller's, shared by all batch entries. */
  weft_indices strides;
  weft_index batch_stride;

  /* A callback may have both forms, and then works on both devices. */
  weft_run_function cpu;
  const char* cuda_source;
  const char* cuda_name;
  /* What it takes and gives; by default the type that reaches it. */
  weft_element input;
  weft_element output;
  /* It reads or writes the caller's array itself, with this much shared memory on a GPU. */
  int raw;
  size_t shared_bytes;
  /* In the middle of a convolution: the fields that it takes and gives at a point, and the axis of
     which it needs whole lines, or -1. */
  int input_fields;
  int output_fields;
  int line_axis;
  void* user_data;

  /* A formula, or the shift of a tridiagonal solve. */
  const char* text;
  const weft_variable* variables;
  int variable_count;
  int fortran_numbering;
  /* The bands of that solve, with `count` values each. */
  const double* lower;
  const double* diagonal;
  const double* upper;
} weft_operation;

/* Planning copies the list. */
typedef struct weft_operations {
  int count;
  const weft_operation* list;
} weft_operations;

static inline weft_operation weft_operation_of(weft_operation_kind kind) {
  weft_operation operation;
  memset(&operation, 0, sizeof operation);
  operation.size = sizeof operation;
  operation.kind = kind;
  operation.line_axis = -1;
  return operation;
}

static inline weft_operation weft_callback(weft_run_function cpu, void* user_data) {
  weft_operation operation = weft_operation_of(WEFT_OPERATION_CALLBACK);
  operation.cpu = cpu;
  operation.user_data = user_data;
  return operation;
}

/* First on load: the caller's array holds `from`, and each component has `offset` subtracted. */
static inline weft_operation weft_convert(weft_type from, double offset) {
  weft_operation operation = weft_operation_of(WEFT_OPERATION_CONVERT);
  operation.type = from;
  operation.value = offset;
  return operation;
}

static inline weft_operation weft_scale(double factor) {
  weft_operation operation = weft_operation_of(WEFT_OPERATION_SCALE);
  operation.value = factor;
  return operation;
}

/* By an array on the plan's device, which is read at every call. */
static inline weft_operation weft_multiply(const void* factors, weft_type type) {
  weft_operation operation = weft_operation_of(WEFT_OPERATION_MULTIPLY);
  operation.factors = factors;
  operation.type = type;
  return operation;
}

/* By one factor, `WEFT_FLOAT64` or `WEFT_COMPLEX128`, per global index. Planning copies them. */
static inline weft_operation weft_multiply_axis(int axis, const void* factors, weft_type type,
                                                weft_index count) {
  weft_operation operation = weft_multiply(factors, type);
  operation.kind = WEFT_OPERATION_MULTIPLY_AXIS;
  operation.axis = axis;
  operation.count = count;
  return operation;
}

/* On the physical side: puts frequency 0 at index n/2 of every `fft` axis. */
static inline weft_operation weft_centre(void) { return weft_operation_of(WEFT_OPERATION_CENTRE); }

static inline weft_operation weft_squared_magnitude(void) {
  return weft_operation_of(WEFT_OPERATION_SQUARED_MAGNITUDE);
}

/* Last on store: adds each `group` batch entries into one, or onto it if `accumulate`. */
static inline weft_operation weft_sum_batch(weft_index group, int accumulate) {
  weft_operation operation = weft_operation_of(WEFT_OPERATION_SUM_BATCH);
  operation.count = group;
  operation.accumulate = accumulate;
  return operation;
}

static inline weft_variable weft_real_variable(const char* name, double value) {
  weft_variable variable;
  memset(&variable, 0, sizeof variable);
  variable.name = name;
  variable.type = WEFT_FLOAT64;
  variable.real = value;
  return variable;
}

static inline weft_variable weft_complex_variable(const char* name, double real, double imaginary) {
  weft_variable variable = weft_real_variable(name, real);
  variable.type = WEFT_COMPLEX128;
  variable.imaginary = imaginary;
  return variable;
}

static inline weft_variable weft_array_variable(const char* name, const void* data,
                                                weft_type type) {
  weft_variable variable = weft_real_variable(name, 0);
  variable.type = type;
  variable.is_array = 1;
  variable.data = data;
  return variable;
}

/* Such as "v * exp(-a * k0**2)". Planning copies the text and the variables. */
static inline weft_operation weft_formula(const char* text, int variable_count,
                                          const weft_variable* variables) {
  weft_operation operation = weft_operation_of(WEFT_OPERATION_FORMULA);
  operation.text = text;
  operation.variable_count = variable_count;
  operation.variables = variables;
  return operation;
}

/* In the middle of a convolution: solves a system on each line along `axis`. The formula `shift`
   is added to the diagonal. Planning copies the bands. */
static inline weft_operation weft_tridiagonal(int axis, weft_index count, const double* lower,
                                              const double* diagonal, const double* upper,
                                              weft_operation shift) {
  shift.kind = WEFT_OPERATION_TRIDIAGONAL;
  shift.axis = axis;
  shift.count = count;
  shift.lower = lower;
  shift.diagonal = diagonal;
  shift.upper = upper;
  return shift;
}

#ifdef __cplusplus
}
#endif

#endif
