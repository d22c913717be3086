#include "cpu/team.hpp"

#include <hwy/cache_control.h>
#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>

#include "schedule/errand.hpp"

namespace weft::detail::cpu {

void run_tasks(int threads, Index count, Task task, const void* context) {
  if (threads == 1 || count <= 1) {
    for (Index number = 0; number < count; ++number) {
      task(context, number, 0);
      Errand::run_if_due();
    }
    hwy::FlushStream();
    return;
  }
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
#pragma omp parallel num_threads(threads)
  {
#pragma omp for schedule(dynamic) nowait
    for (Index number = 0; number < count; ++number) {
      if (failed.load(std::memory_order_relaxed)) continue;
      try {
        task(context, number, omp_get_thread_num());
        Errand::run_if_due();
      } catch (...) {
        if (!failed.exchange(true)) failure = std::current_exception();
      }
    }
    hwy::FlushStream();
  }
  if (failure) std::rethrow_exception(failure);
}

int threads_for(Index bytes, int threads) {
  constexpr Index least_share = 32 << 10;
  return static_cast<int>(std::clamp<Index>(bytes / least_share, 1, std::max(threads, 1)));
}

}  // namespace weft::detail::cpu
