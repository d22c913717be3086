#include "cpu/memory/prefetches.hpp"

#include "base/arithmetic.hpp"

namespace weft::detail::cpu {

void Prefetches::add(Runs runs) {
  constexpr Index half = step_bytes / 2;
  if (count_ == capacity || runs.count == 0 || runs.bytes == 0) return;
  // Runs that are close together go as one.
  if (runs.stride >= 0 && runs.stride <= runs.bytes + runs.bytes / 4) {
    runs = {runs.first, runs.bytes + (runs.count - 1) * runs.stride, 0, 1};
  }
  runs.bytes = round_up(runs.bytes, cache_line);
  Entry& entry = list_[count_++];
  if (runs.bytes <= half) {
    entry = {runs.first, 2 * runs.stride, runs.stride, (runs.count + 1) / 2, 0, 1};
  } else if (runs.bytes <= step_bytes) {
    entry = {runs.first, runs.stride, half, runs.count, 0, 1};
  } else {
    // The steps overlap, so that they end with the run.
    const Index later = (runs.bytes - 1) / step_bytes;
    const Index step = runs.count == 1 ? step_bytes : ceil_div(runs.bytes - step_bytes, later);
    entry = {runs.first, step, half, later + 1, runs.stride, runs.count};
  }
  total_ += entry.steps * entry.count;
}

}  // namespace weft::detail::cpu
