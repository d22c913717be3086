#ifndef WEFT_C_POWER_SPECTRUM_H
#define WEFT_C_POWER_SPECTRUM_H

#include "weft/c/plan.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The bins of a power spectrum. Counts of 0 take the defaults: shells around each whole number of
   periods, in a box of side 2 pi. Planning copies the values. */
typedef struct weft_shells {
  size_t size;
  const double* edges;
  weft_index edge_count;
  const double* lengths;
  int length_count;
  int cross;
} weft_shells;

static inline weft_shells weft_default_shells(void) {
  weft_shells shells;
  memset(&shells, 0, sizeof shells);
  shells.size = sizeof shells;
  return shells;
}

/* A forward transform that sums the power into shells of |k|. Null `shells` are the default. */
WEFT_API weft_status weft_create_power_spectrum(weft_plan** plan, MPI_Comm comm, weft_indices shape,
                                                weft_type type, const weft_shells* shells,
                                                const weft_options* options);

/* Collective. Gives every rank `[entry][shell]` or, for cross power, `[entry][entry][shell]`. */
WEFT_API weft_status weft_sum_power(weft_plan* plan, const void* input, double* sums,
                                    size_t capacity);

/* The arrays belong to the plan. */
typedef struct weft_shell_info {
  size_t size;
  size_t shell_count;
  /* The values that `weft_sum_power` gives. */
  size_t sum_count;
  /* One more than there are shells. */
  const double* edges;
  /* For each shell: its modes in the full spectrum, and their mean |k|. */
  const weft_index* counts;
  const double* mean_wavenumbers;
} weft_shell_info;

/* Set `info->size` to `sizeof *info` first. */
WEFT_API weft_status weft_get_shells(const weft_plan* plan, weft_shell_info* info);

#ifdef __cplusplus
}
#endif

#endif
