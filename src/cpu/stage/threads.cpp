#include "cpu/stage/threads.hpp"

#include <hwy/cache_control.h>
#include <omp.h>
#include <pthread.h>

#include <atomic>
#include <chrono>
#include <exception>
#include <memory>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "base/environment.hpp"
#include "cpu/memory/caches.hpp"
#include "cpu/stage/spin.hpp"
#include "cpu/stage/task_board.hpp"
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

/// The most threads that any plan was given.
std::atomic<int> most_planned = 1;

/// The helpers of one calling thread. A helper looks at a job only while it holds one of its tasks,
/// so the caller waits for tasks and never for threads.
class Pool : public std::enable_shared_from_this<Pool> {
 public:
  /// Within the caller's parallel region, OpenMP's setting for nested ones holds.
  bool may_share() const { return !busy_ && omp_get_active_level() < omp_get_max_active_levels(); }

  void run(int threads, Index count, Task task, const void* context) {
    const bool by_team = wants_team && Clock::now() >= team_barred_until_;
    if (!by_team) grow(threads);
    busy_ = true;
    const TaskBoard::Notice job =
        board_.post({.count = count, .threads = threads, .for_team = by_team}, task, context);
    const std::exception_ptr failure = by_team ? run_team(job) : run_helpers(job);
    busy_ = false;
    if (failure) std::rethrow_exception(failure);
  }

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
    for (const auto& helper : helpers_) {
      helper->dismissed = true;
      helper->wake();
    }
  }

 private:
  struct alignas(128) Helper {
    std::atomic<int> asleep = 0;
    std::atomic<bool> dismissed = false;

    void wake() {
      if (asleep != 0 && asleep.exchange(0) != 0) asleep.notify_one();
    }
  };

  std::exception_ptr run_helpers(const TaskBoard::Notice& job) {
    for (int i = 0; i < std::min<Index>(job.threads - 1, std::ssize(helpers_)); ++i) {
      helpers_[i]->wake();
    }
    return board_.finish(job);
  }

  std::exception_ptr run_team(TaskBoard::Notice job) {
    std::exception_ptr failure;
    Clock::time_point finished;
    // For a smaller team than the last, GCC's runtime would end threads and later start new ones.
    const int team = std::max(job.threads, std::min(omp_get_max_threads(), most_planned.load()));
#pragma omp parallel num_threads(team) firstprivate(job)
    if (const int thread = omp_get_thread_num(); thread > 0) {
      if (thread < job.threads) board_.work(job, thread);
    } else {
      failure = board_.finish(job);
      finished = Clock::now();
    }
    // A team is late once whenever it has just grown. The longer it stays so, the longer it rests.
    constexpr int most_late = 3;
    constexpr int most_doublings = 6;
    const Clock::duration wait = Clock::now() - finished;
    const bool late = wait > std::chrono::milliseconds(1);
    late_teams_ = late ? std::min(late_teams_ + 1, most_late + most_doublings) : 0;
    // Helpers would inherit the one place of a bound caller.
    if (late_teams_ >= most_late && omp_get_proc_bind() == omp_proc_bind_false) {
      team_barred_until_ = finished + (4 << (late_teams_ - most_late)) * wait;
    }
    return failure;
  }

  void serve(Helper& helper, int thread) {
    // The next stage usually follows at once, and waking a thread takes longer than a small one.
    constexpr std::chrono::microseconds patience(500);
    TaskBoard::Notice job;
    const auto called = [&] {
      return (board_.read(job) && !job.for_team && thread < job.threads) || helper.dismissed;
    };
    while (!helper.dismissed) {
      if (!spin(patience, called)) {
        helper.asleep = 1;
        if (!called()) helper.asleep.wait(1);
        helper.asleep = 0;
      }
      if (!job.for_team && thread < job.threads) board_.work(job, thread);
    }
  }

  TaskBoard board_;
  bool busy_ = false;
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

}  // namespace

void start_threads(int threads, int planned) {
  int most = most_planned;
  while (most < planned && !most_planned.compare_exchange_weak(most, planned)) {
  }
  if (threads > 1 && own_pool().may_share() && !wants_team) own_pool().grow(threads);
}

void run_tasks(int threads, Index count, Task task, const void* context) {
  if (threads > 1 && count > 1 && own_pool().may_share()) {
    return own_pool().run(static_cast<int>(std::min<Index>(threads, count)), count, task, context);
  }
  for (Index number = 0; number < count; ++number) {
    task(context, number, 0);
    ProgressHook::run_if_due();
  }
  hwy::FlushStream();
}

int threads_for(Index bytes, int threads) {
  const Index least_share = (caches().amd ? 16 : 8) << 10;
  return static_cast<int>(std::clamp<Index>(bytes / least_share, 1, std::max(threads, 1)));
}

}  // namespace weft::detail::cpu
