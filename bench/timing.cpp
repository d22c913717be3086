// The timing loop and the plain copies, for contest/timing.py.

#include <cstring>

#include "race.hpp"

extern "C" {

void bench_race(void (*const* jobs)(), int count, int rounds, double turn_milliseconds,
                double* milliseconds) {
  std::vector<weft::bench::Contender> contenders(count);
  for (int i = 0; i < count; ++i) contenders[i].run = jobs[i];
  weft::bench::race(contenders, rounds, 1, turn_milliseconds);
  for (int i = 0; i < count; ++i) milliseconds[i] = contenders[i].milliseconds;
}

/// Each thread copies its share, by calls of memcpy of at most `piece` bytes.
void bench_copy(char* to, const char* from, std::size_t bytes, std::size_t piece, int threads) {
  piece = std::min(piece, bytes / threads + 1);
#pragma omp parallel for num_threads(threads) schedule(static)
  for (std::size_t start = 0; start < bytes; start += piece) {
    std::memcpy(to + start, from + start, std::min(piece, bytes - start));
  }
}
}
