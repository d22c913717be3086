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
#include <vector>

#include "base/environment.hpp"
#include "program/progress_hook.hpp"

// A parallel region of OpenMP waits for every thread of its team, even one that has no core and has
// taken no work, and it hangs in the child of a fork. So helpers are threads of our own. But a team
// spins between regions and would compete with those, so a job that sets OpenMP up uses its team,
// for as long as all of that turns up.

namespace weft::detail::cpu {
namespace {

using Clock = std::chrono::steady_clock;

/// Whether the job sets OpenMP up, and this is not the child of a fork.
bool wants_team = environment_text("OMP_NUM_THREADS") || omp_get_proc_bind() != omp_proc_bind_false;

/// Spins until `ready()` or for about that long, and tells which.
template <class Ready>
bool spin(std::chrono::microseconds time, const Ready& ready) {
  if (ready()) return true;
  const auto end = Clock::now() + time;
  do {
    for (int i = 0; i < 32; ++i) {
      if (ready()) return true;
      hwy::Pause();
    }
  } while (Clock::now() < end);
  return false;
}

/// The most threads that any plan was given.
std::atomic<int> most_planned = 1;

/// The helpers of one calling thread. A helper looks at a job only while it holds one of its tasks,
/// so the caller waits for tasks and never for threads.
class Pool : public std::enable_shared_from_this<Pool> {
 public:
  bool busy() const { return job_.task != nullptr; }

  void run(int threads, Index count, Task task, const void* context) {
    const bool by_team = uses_team();
    if (!by_team) grow(threads);
    const int shares = std::min(threads, most_shares);
    job_ = {task, context, count, shares};
    unfinished_ = count;
    failed_ = false;
    for (int share = 0; share < shares; ++share) {
      const Index tasks = start_of(share + 1) - start_of(share);
      shares_[share].state.store(Index{threads} << task_bits | tasks, std::memory_order_release);
    }
    by_team ? run_team(threads, shares) : run_helpers(threads, shares);
    job_ = {};
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

  bool uses_team() const { return wants_team && Clock::now() >= team_barred_until_; }

  void grow(int threads) try {
    while (std::ssize(helpers_) + 1 < threads) {
      const auto helper = std::make_shared<Helper>();
      helpers_.reserve(threads);
      const int thread = static_cast<int>(helpers_.size()) + 1;
      std::thread([pool = shared_from_this(), helper, thread] {
        pool->serve(*helper, thread);
      }).detach();
      helpers_.push_back(helper);
    }
  } catch (const std::system_error&) {
    // The system has no more threads to give. Those that there are take all tasks.
  }

  void stop() {
    for (const auto& helper : helpers_) helper->call(0);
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

  struct alignas(128) Helper {
    /// Counts the jobs that it was called to.
    std::atomic<int> calls = 0;
    /// Of the latest. 0 tells it to end.
    std::atomic<int> shares = 0;
    std::atomic<bool> asleep = false;

    void call(int job_shares) {
      shares.store(job_shares, std::memory_order_relaxed);
      ++calls;
      if (asleep) calls.notify_one();
    }
  };

  Index start_of(int share) const { return job_.count * share / job_.shares; }

  void finish(int shares) {
    const auto finished = [&] { return unfinished_ == 0; };
    work(0, shares);
    if (spin(std::chrono::microseconds(10), finished)) return;
    // Some helper is late, and may have no core.
    work(0, shares, true);
    while (!spin(std::chrono::microseconds(50), finished)) std::this_thread::yield();
  }

  void run_helpers(int threads, int shares) {
    for (int i = 0; i < std::min<Index>(threads - 1, std::ssize(helpers_)); ++i)
      helpers_[i]->call(shares);
    finish(shares);
  }

  void run_team(int threads, int shares) {
    Clock::time_point finished;
    // For a smaller team than the last, GCC's runtime would end threads and later start new ones.
    const int team = std::max(threads, std::min(omp_get_max_threads(), most_planned.load()));
#pragma omp parallel num_threads(team)
    if (const int thread = omp_get_thread_num(); thread > 0) {
      if (thread < threads) work(thread, shares);
    } else {
      finish(shares);
      finished = Clock::now();
    }
    // A team is late once whenever it has just grown.
    constexpr int most_late = 3;
    // Helpers would inherit the one place of a bound caller.
    const Clock::duration wait = Clock::now() - finished;
    late_teams_ = wait > std::chrono::milliseconds(1) ? std::min(late_teams_ + 1, most_late) : 0;
    if (late_teams_ == most_late && omp_get_proc_bind() == omp_proc_bind_false) {
      team_barred_until_ = finished + 200 * wait;
    }
  }

  void serve(Helper& helper, int thread) {
    // The next stage usually follows at once, and waking a thread takes longer than a small one.
    constexpr std::chrono::microseconds patience(500);
    for (int seen = 0;;) {
      if (!spin(patience, [&] { return helper.calls != seen; })) {
        helper.asleep = true;
        helper.calls.wait(seen);
        helper.asleep = false;
      }
      seen = helper.calls;
      const int shares = helper.shares;
      if (shares == 0) return;
      work(thread, shares);
    }
  }

  // A thread starts with its own share, whose data it may still hold from the call before. If that
  // was several tasks, the job is long enough to look for others that need help.
  void work(int thread, int shares, bool helps = false) {
    Index done = 0;
    for (int turn = 0; turn < shares && (turn == 0 || helps || done > 1); ++turn) {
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
  alignas(128) Job job_;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
  std::vector<std::shared_ptr<Helper>> helpers_;
  /// In a row.
  int late_teams_ = 0;
  Clock::time_point team_barred_until_;
};

/// A thread's pool ends with it.
struct PoolOwner {
  ~PoolOwner() {
    if (pool) pool->stop();
  }

  std::shared_ptr<Pool> pool;
};

thread_local PoolOwner owner;

// The child of a fork has neither the helpers nor the team, and starts anew.
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] {
  wants_team = false;
  owner.pool.reset();
});

Pool& own_pool() {
  if (!owner.pool) owner.pool = std::make_shared<Pool>();
  return *owner.pool;
}

/// Within the caller's parallel region, OpenMP's setting for nested ones holds.
bool may_share() {
  return omp_get_active_level() < omp_get_max_active_levels() && !own_pool().busy();
}

}  // namespace

void start_threads(int threads, int planned) {
  int most = most_planned;
  while (most < planned && !most_planned.compare_exchange_weak(most, planned)) {
  }
  if (threads > 1 && may_share() && !wants_team) own_pool().grow(threads);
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
