#pragma once

#include <array>
#include <atomic>
#include <exception>

#include "cpu/stage/threads.hpp"

namespace weft::detail::cpu {

/// Where one thread posts jobs, and it and others take their tasks. A job is cut into a share for
/// each thread. Moving a cache line between cores takes as long as a small task, so the owner
/// writes one line to post a job, and each share has lines of its own.
class TaskBoard {
 public:
  /// A job, as a thread has read it. It may have ended since.
  struct Notice {
    /// The tasks of each share have the tickets from this one on. No later job has any of them.
    Index ticket = 0;
    Index count = 0;
    int threads = 0;
    /// Whether the threads are those of an OpenMP team.
    bool for_team = false;
  };

  /// For the owner, which then calls `finish`. There are at least as many tasks as threads.
  Notice post(Notice job, Task task, const void* context);
  /// Takes part, waits for the tasks that others have taken, and returns what the first threw.
  std::exception_ptr finish(const Notice& job);

  /// Replaces `job` by a newer one, and tells whether there is one.
  bool read(Notice& job) const;
  /// Runs tasks of the thread's own share. With `helps`, or in a long job, also those of others.
  void work(const Notice& job, int thread, bool helps = false);

 private:
  static constexpr int most_shares = 64;

  struct Share {
    /// After the last that was taken.
    alignas(128) std::atomic<Index> ticket = 0;
    /// The tasks that have ended, of all jobs.
    alignas(128) std::atomic<Index> ended = 0;
  };

  static int shares_of(const Notice& job) { return std::min(job.threads, most_shares); }
  static Index start_of(const Notice& job, int share) { return job.count * share / shares_of(job); }
  Index work_on(const Notice& job, int share, int thread);

  std::array<Share, most_shares> shares_;

  /// The ticket is 0 while the others change.
  alignas(128) std::atomic<Index> ticket_ = 0;
  std::atomic<Index> count_ = 0;
  std::atomic<int> threads_ = 0;
  std::atomic<bool> for_team_ = false;
  std::atomic<bool> failed_ = false;
  /// Only a thread that holds a task may read these.
  Task task_ = nullptr;
  const void* context_ = nullptr;
  std::exception_ptr failure_;

  alignas(128) Index next_ticket_ = 1;
  /// The tasks that each share has had.
  std::array<Index, most_shares> posted_{};
};

}  // namespace weft::detail::cpu
