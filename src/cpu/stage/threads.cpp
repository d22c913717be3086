#include "cpu/stage/threads.hpp"

#include <hwy/cache_control.h>
#include <omp.h>
#include <pthread.h>

#include <array>
#include <atomic>
#include <chrono>
#include <exception>
#include <memory>
#include <system_error>
#include <thread>
#include <utility>

#include "program/progress_hook.hpp"

// OpenMP's threads do not serve here. A parallel region waits for every thread of its team, even
// one that has no core and has taken no work, and it hangs in the child of a fork.

namespace weft::detail::cpu {
namespace {

/// Spins until `ready()` or for about that long, and tells which.
template <class Ready>
bool spin(std::chrono::microseconds time, const Ready& ready) {
  if (ready()) return true;
  const auto end = std::chrono::steady_clock::now() + time;
  do {
    for (int i = 0; i < 32; ++i) {
      if (ready()) return true;
      hwy::Pause();
    }
  } while (std::chrono::steady_clock::now() < end);
  return false;
}

/// OpenMP may have bound the caller to one of its places, which a new thread would inherit.
void move_to_place(int place) {
  std::array<int, CPU_SETSIZE> cores;
  const int count = omp_get_place_num_procs(place);
  if (count > CPU_SETSIZE) return;
  omp_get_place_proc_ids(place, cores.data());
  cpu_set_t set;
  CPU_ZERO(&set);
  for (int i = 0; i < count; ++i) CPU_SET(cores[i], &set);
  sched_setaffinity(0, sizeof set, &set);
}

/// The helpers of one calling thread. A helper looks at a job only while it holds one of its tasks,
/// so the caller waits for tasks and never for threads.
class Pool : public std::enable_shared_from_this<Pool> {
 public:
  bool busy() const { return job_.task != nullptr; }

  void run(int threads, Index count, Task task, const void* context) {
    grow(threads);
    const int shares = std::min(threads, most_shares);
    job_ = {task, context, count, shares};
    unfinished_ = count;
    failed_ = false;
    for (int share = 0; share < shares; ++share) {
      shares_[share].state = Index{threads} << task_bits | (start_of(share + 1) - start_of(share));
    }
    threads_ = threads;
    ++jobs_;
    jobs_.notify_all();
    work(0, shares);
    while (!spin(std::chrono::microseconds(50), [&] { return unfinished_ == 0; }))
      std::this_thread::yield();
    job_ = {};
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

  void grow(int threads) try {
    for (; helpers_ + 1 < threads; ++helpers_) {
      const int places = omp_get_proc_bind() == omp_proc_bind_false ? 0 : omp_get_num_places();
      const int offset = (helpers_ + 1) * std::max(places / threads, 1);
      const int place = places == 0 ? -1 : (std::max(omp_get_place_num(), 0) + offset) % places;
      std::thread([pool = shared_from_this(), thread = helpers_ + 1, place, seen = jobs_.load()] {
        if (place >= 0) move_to_place(place);
        pool->serve(thread, seen);
      }).detach();
    }
  } catch (const std::system_error&) {
    // The system has no more threads to give. Those that there are take all tasks.
  }

  void stop() {
    threads_ = 0;
    ++jobs_;
    jobs_.notify_all();
  }

 private:
  static constexpr int most_shares = 64;
  static constexpr int task_bits = 40;
  static constexpr Index task_mask = (Index{1} << task_bits) - 1;

  struct Job {
    Task task = nullptr;
    const void* context = nullptr;
    Index count = 0;
    int shares = 0;
  };

  /// The tasks that are left, below the job's thread count, which keeps other helpers out.
  struct alignas(128) Share {
    std::atomic<Index> state = 0;
  };

  Index start_of(int share) const { return job_.count * share / job_.shares; }

  void serve(int thread, int seen) {
    // The next stage usually follows at once, and waking a thread takes longer than a small one.
    constexpr std::chrono::microseconds patience(300);
    for (bool wanted = false;;) {
      if (!wanted || !spin(patience, [&] { return jobs_ != seen; })) jobs_.wait(seen);
      seen = jobs_;
      const int threads = threads_;
      if (threads == 0) return;
      wanted = thread < threads;
      if (wanted) work(thread, std::min(threads, most_shares));
    }
  }

  // A thread starts with its own share, whose data it may still hold from the call before, and then
  // helps the others.
  void work(int thread, int shares) {
    Index done = 0;
    for (int turn = 0; turn < shares; ++turn) {
      const int share = (thread + turn) % shares;
      std::atomic<Index>& state = shares_[share].state;
      for (Index seen = state; (seen & task_mask) > 0 && thread < seen >> task_bits;) {
        if (!state.compare_exchange_weak(seen, seen - 1)) continue;
        run_task(start_of(share + 1) - (seen & task_mask), thread);
        ++done;
        seen = state;
      }
    }
    hwy::FlushStream();
    if (done > 0) unfinished_ -= done;
  }

  void run_task(Index number, int thread) try {
    if (!failed_) job_.task(job_.context, number, thread);
    ProgressHook::run_if_due();
  } catch (...) {
    if (!failed_.exchange(true)) failure_ = std::current_exception();
  }

  std::array<Share, most_shares> shares_;
  alignas(128) std::atomic<Index> unfinished_ = 0;
  alignas(128) std::atomic<int> jobs_ = 0;
  /// Of the latest job. 0 tells the helpers to end.
  std::atomic<int> threads_ = 1;
  Job job_;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
  int helpers_ = 0;
};

/// A thread's pool ends with it.
struct PoolOwner {
  ~PoolOwner() {
    if (pool) pool->stop();
  }

  std::shared_ptr<Pool> pool;
};

thread_local PoolOwner owner;

Pool& own_pool() {
  // The child of a fork has none of the helpers, and starts anew.
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { owner.pool.reset(); });
  if (!owner.pool) owner.pool = std::make_shared<Pool>();
  return *owner.pool;
}

/// Within the caller's parallel region, OpenMP's setting for nested ones holds.
bool may_share() {
  return omp_get_active_level() < omp_get_max_active_levels() && !own_pool().busy();
}

}  // namespace

void start_threads(int threads) {
  if (threads > 1 && may_share()) own_pool().grow(threads);
}

void run_tasks(int threads, Index count, Task task, const void* context) {
  if (threads > 1 && count > 1 && may_share()) {
    return own_pool().run(static_cast<int>(std::min<Index>(threads, count)), count, task, context);
  }
  for (Index number = 0; number < count; ++number) {
    task(context, number, 0);
    ProgressHook::run_if_due();
  }
  hwy::FlushStream();
}

int threads_for(Index bytes, int threads) {
  constexpr Index least_share = 32 << 10;
  return static_cast<int>(std::clamp<Index>(bytes / least_share, 1, std::max(threads, 1)));
}

}  // namespace weft::detail::cpu
