#include <sys/mman.h>

#include <cstdlib>

#include "api/precision.hpp"

namespace {

void* allocate_array(size_t count, size_t element_bytes) {
  size_t bytes = 0;
  return __builtin_mul_overflow(count, element_bytes, &bytes) ? nullptr : FFTW(malloc)(bytes);
}

}  // namespace

// As with FFTW, the memory comes from the C library, on which some programs rely.
void* FFTW(malloc)(size_t n) {
  constexpr size_t cache_line = 64;
  constexpr size_t huge_page = size_t{2} << 20;
  const bool large = n >= 2 * huge_page;
  void* memory = nullptr;
  if (posix_memalign(&memory, large ? huge_page : cache_line, n) != 0) return nullptr;
  if (large) madvise(memory, n - n % huge_page, MADV_HUGEPAGE);
  return memory;
}

Real* FFTW(alloc_real)(size_t n) { return static_cast<Real*>(allocate_array(n, sizeof(Real))); }

Complex* FFTW(alloc_complex)(size_t n) {
  return static_cast<Complex*>(allocate_array(n, sizeof(Complex)));
}

void FFTW(free)(void* p) { std::free(p); }

// A plan takes arrays of any alignment. This only answers as FFTW does.
int FFTW(alignment_of)(Real* p) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(p) % 16);
}
