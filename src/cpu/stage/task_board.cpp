#include "cpu/stage/task_board.hpp"

#include <utility>

#include "cpu/stage/spin.hpp"
#include "program/progress_hook.hpp"

namespace weft::detail::cpu {

using std::memory_order_acquire;
using std::memory_order_relaxed;
using std::memory_order_release;

TaskBoard::Notice TaskBoard::post(Notice job, Task task, const void* context) {
  job.ticket = std::exchange(next_ticket_, next_ticket_ + job.count);
  ticket_.store(0, memory_order_relaxed);
  count_.store(job.count, memory_order_release);
  threads_.store(job.threads, memory_order_release);
  for_team_.store(job.for_team, memory_order_release);
  failed_.store(false, memory_order_relaxed);
  task_ = task;
  context_ = context;
  ticket_ = job.ticket;
  return job;
}

std::exception_ptr TaskBoard::finish(const Notice& job) {
  work(job, 0);
  for (int share = 0; share < shares_of(job); ++share) {
    posted_[share] += start_of(job, share + 1) - start_of(job, share);
  }
  // Reading all shares each time lets their cache lines travel side by side.
  const auto finished = [&] {
    Index open = 0;
    for (int share = 0; share < shares_of(job); ++share) {
      open += posted_[share] - shares_[share].ended.load(memory_order_acquire);
    }
    return open == 0;
  };
  if (!spin(std::chrono::microseconds(10), finished)) {
    // Some thread is late, and may have no core.
    work(job, 0, true);
    spin_until(finished);
  }
  return failure_ ? std::exchange(failure_, nullptr) : nullptr;
}

bool TaskBoard::read(Notice& job) const {
  const Index ticket = ticket_;
  if (ticket <= job.ticket) return false;
  const Notice newer{ticket, count_.load(memory_order_acquire), threads_.load(memory_order_acquire),
                     for_team_.load(memory_order_acquire)};
  if (ticket_.load(memory_order_relaxed) != ticket) return false;
  job = newer;
  return true;
}

// A thread may still hold the data of its own share from the call before. If that was several
// tasks, the job is long enough to look for others that need help.
void TaskBoard::work(const Notice& job, int thread, bool helps) {
  const int shares = shares_of(job);
  if (work_on(job, thread % shares, thread) < 2 && !helps) return;
  for (int turn = 1; turn < shares; ++turn) work_on(job, (thread + turn) % shares, thread);
}

// Returns the tasks that it ran. An ended job has no tickets left.
Index TaskBoard::work_on(const Notice& job, int share, int thread) {
  const Index first = start_of(job, share);
  const Index end = job.ticket + start_of(job, share + 1) - first;
  std::atomic<Index>& next = shares_[share].ticket;
  Index done = 0;
  for (Index seen = next.load(memory_order_relaxed); seen < end;) {
    const Index ticket = std::max(seen, job.ticket);
    if (!next.compare_exchange_weak(seen, ticket + 1, memory_order_relaxed)) continue;
    try {
      if (!failed_.load(memory_order_relaxed)) task_(context_, first + ticket - job.ticket, thread);
      ProgressHook::run_if_due();
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
    ++done;
    seen = ticket + 1;
  }
  if (done == 0) return 0;
  hwy::FlushStream();
  shares_[share].ended.fetch_add(done, memory_order_release);
  return done;
}

}  // namespace weft::detail::cpu
