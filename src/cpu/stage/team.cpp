#include "cpu/stage/team.hpp"

#include <hwy/cache_control.h>
#include <omp.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <exception>

#include "program/progress_hook.hpp"

namespace weft::detail::cpu {

void run_tasks(int threads, Index count, Task task, const void* context) {
  if (threads == 1 || count <= 1) {
    for (Index number = 0; number < count; ++number) {
      task(context, number, 0);
      ProgressHook::run_if_due();
    }
    hwy::FlushStream();
    return;
  }
  // A thread starts with its own share, whose data it may still hold from the call before, and then
  // helps the others.
  constexpr int most_shares = 64;
  struct alignas(128) Share {
    std::atomic<Index> taken = 0;
  };
  std::array<Share, most_shares> shares;
  const int share_count = std::min(threads, most_shares);
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
#pragma omp parallel num_threads(threads)
  {
    const int thread = omp_get_thread_num();
    try {
      for (int turn = 0; turn < share_count; ++turn) {
        const int share = (thread + turn) % share_count;
        const Index first = count * share / share_count;
        const Index size = count * (share + 1) / share_count - first;
        std::atomic<Index>& taken = shares[share].taken;
        while (taken.load(std::memory_order_relaxed) < size && !failed) {
          const Index number = taken.fetch_add(1, std::memory_order_relaxed);
          if (number < size) task(context, first + number, thread);
          ProgressHook::run_if_due();
        }
      }
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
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
