/* A program of FFTW's that draws problems from seeds. For each it writes a line that describes it,
   with its layout, and a line with the results. The files that draw the problems are compiled once
   for each precision. */
#ifndef WEFT_TESTS_FFTW_PROBLEMS_H
#define WEFT_TESTS_FFTW_PROBLEMS_H

#include <fftw3-mpi.h>

#ifdef SINGLE
#define X(name) fftwf_##name
typedef float real;
#else
#define X(name) fftw_##name
typedef double real;
#endif

enum family { COMPLEX, R2C, C2R, R2R, TRANSPOSE };

extern FILE* transcript;

/* All ranks draw the same numbers. */
int draw(int least, int most);
int one_in(int count);
/* In [-1, 1). It depends on the problem and on `index` alone. */
double value_at(long index);
/* FFTW_ESTIMATE, and at times a flag about the input. */
unsigned draw_flags(void);
int preserves_input(enum family family, unsigned flags, int rank, const fftw_r2r_kind* kinds);

/* Exactly this many bytes, right before a page that no one may touch. */
void* guarded(size_t bytes);
void release(void* array, size_t bytes);

void fftw_serial_problem(void);
void fftwf_serial_problem(void);
void fftw_distributed_problem(void);
void fftwf_distributed_problem(void);

#endif
