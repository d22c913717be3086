#ifndef WEFT_TESTS_EXPECT_H
#define WEFT_TESTS_EXPECT_H

#include <complex.h>
#include <math.h>
#include <weft/weft.h>

extern int rank;
extern int ranks;

void expect_at(int holds, const char* text, const char* file, int line);
/* The call failed with this status, and its message has these words. */
int failed_with(weft_status found, weft_status wanted, const char* words);

#define EXPECT(condition) expect_at(condition, #condition, __FILE__, __LINE__)
#define EXPECT_REFUSED(call, words) EXPECT(failed_with(call, WEFT_ERROR_INVALID_ARGUMENT, words))

/* Runs the next statement for each point (i, j, k) of a layout, whose offset is `at`. */
#define FOR_EACH_POINT(layout)                                                                   \
  for (weft_index i = (layout).box.lower.values[0]; i < (layout).box.upper.values[0]; ++i)       \
    for (weft_index j = (layout).box.lower.values[1]; j < (layout).box.upper.values[1]; ++j)     \
      for (weft_index k = (layout).box.lower.values[2], at;                                      \
           at = weft_offset(&(layout), WEFT_INDICES(i, j, k)), k < (layout).box.upper.values[2]; \
           ++k)

void test_transforms(void);
void test_exchanges(void);
void test_files(void);
void test_formulas(void);
void test_refusals(void);
void test_devices(void);

#endif
