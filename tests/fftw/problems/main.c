#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "problems.h"

FILE* transcript;
static uint64_t seed;
static uint64_t drawn;

static uint64_t scrambled(uint64_t x) {
  for (int round = 0; round < 3; ++round) x = (x ^ x >> 29) * 0x9e3779b97f4a7c15U + 1;
  return x >> 32;
}

int draw(int least, int most) {
  return least + (int)(scrambled(seed << 32 | ++drawn) % (uint64_t)(most - least + 1));
}

int one_in(int count) { return draw(1, count) == 1; }

double value_at(long index) {
  return (double)(scrambled(~seed << 40 ^ (uint64_t)index) % 4096) / 2048 - 1;
}

unsigned draw_flags(void) {
  const unsigned choices[] = {0, 0, FFTW_DESTROY_INPUT, FFTW_PRESERVE_INPUT};
  return FFTW_ESTIMATE | FFTW_UNALIGNED | choices[draw(0, 3)];
}

int preserves_input(enum family family, unsigned flags, int rank, const fftw_r2r_kind* kinds) {
  if (flags & FFTW_PRESERVE_INPUT) return 1;
  for (int axis = 0; family == R2R && axis < rank; ++axis) {
    if (kinds[axis] == FFTW_HC2R) return 0;
  }
  return family != C2R && !(flags & FFTW_DESTROY_INPUT);
}

static size_t in_pages(size_t bytes) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  return (bytes + page - 1) / page * page;
}

void* guarded(size_t bytes) {
  char* pages = mmap(NULL, in_pages(bytes) + in_pages(1), PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED || mprotect(pages + in_pages(bytes), 1, PROT_NONE) != 0) abort();
  return pages + in_pages(bytes) - bytes;
}

void release(void* array, size_t bytes) {
  munmap((char*)array + bytes - in_pages(bytes), in_pages(bytes) + in_pages(1));
}

/* Arguments: "serial" or "mpi", the first seed, their count, and the start of the files' names. */
int main(int argc, char** argv) {
  if (argc != 5) return 2;
  const int distributed = strcmp(argv[1], "mpi") == 0;
  int rank = 0;
  if (distributed) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    fftw_mpi_init();
    fftwf_mpi_init();
  }
  char name[4096];
  snprintf(name, sizeof name, "%s.%d", argv[4], rank);
  transcript = fopen(name, "w");
  const uint64_t first = strtoull(argv[2], NULL, 10);
  for (seed = first; seed < first + strtoull(argv[3], NULL, 10); ++seed) {
    drawn = 0;
    const int single = one_in(2);
    fprintf(transcript, "%s seed %lu:", single ? "single" : "double", (unsigned long)seed);
    fflush(transcript);
    if (distributed) {
      (single ? fftwf_distributed_problem : fftw_distributed_problem)();
    } else {
      (single ? fftwf_serial_problem : fftw_serial_problem)();
    }
    fputc('\n', transcript);
  }
  if (distributed) {
    fftw_mpi_cleanup();
    fftwf_mpi_cleanup();
    MPI_Finalize();
  }
  return fclose(transcript);
}
