#include "cpu/stage/threads.hpp"

#include <gtest/gtest.h>
#include <omp.h>
#include <pthread.h>
#include <sys/wait.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <thread>

#include "cpu/memory/blocks.hpp"

namespace weft::test {
namespace {

using detail::cpu::for_each_task;

/// Runs two tasks that wait for each other, and so need two threads. Returns the helper.
pthread_t meet_helper() {
  std::atomic<int> arrived = 0;
  pthread_t helper{};
  for_each_task(2, 2, [&](Index, int thread) {
    if (thread == 1) helper = pthread_self();
    ++arrived;
    while (arrived < 2) std::this_thread::yield();
  });
  return helper;
}

TEST(Threads, EachTaskRunsOnceOnAThreadOfItsCall) {
  for (int call = 0; call < 300; ++call) {
    const int threads = 1 + call * 7 % 5;
    std::vector<std::atomic<int>> runs(call % 40);
    for_each_task(threads, std::ssize(runs),
                  [&](Index task, int thread) { runs[task] += thread < threads ? 1 : 100; });
    for (const std::atomic<int>& count : runs) ASSERT_EQ(count, 1) << "call " << call;
  }
}

TEST(Threads, FewColumnsAreCutIntoSingleTiles) {
  const Box half_spectrum = Box::of_shape({1, 180, 101});
  const auto cuts = detail::cpu::cut_box(half_spectrum, detail::AxisSet().set(1), {2, 1, 0}, 2,
                                         half_spectrum.count() / 16, 16);
  EXPECT_EQ(cuts.extents, (Indices{1, 180, 16}));
  EXPECT_EQ(cuts.count(), 7);
}

TEST(Threads, AFailedTaskEndsItsCallAlone) {
  for (int call = 0; call < 100; ++call) {
    const auto fail_once = [&](Index task, int) {
      if (task == call % 7) throw std::range_error("task");
    };
    EXPECT_THROW(for_each_task(3, 7, fail_once), std::range_error);
    std::atomic<Index> sum = 0;
    for_each_task(3, 7, [&](Index task, int) { sum += task; });
    ASSERT_EQ(sum, 21);
  }
}

TEST(Threads, ACallDoesNotWaitForAThreadWithoutWork) {
  if (std::getenv("OMP_NUM_THREADS") != nullptr || omp_get_proc_bind() != omp_proc_bind_false) {
    GTEST_SKIP() << "a team of OpenMP waits for all its threads";
  }
  static std::atomic<bool> held;
  const pthread_t helper = meet_helper();
  const auto before = std::signal(SIGUSR1, [](int) {
    held = true;
    while (held) sched_yield();
  });
  pthread_kill(helper, SIGUSR1);
  while (!held) std::this_thread::yield();
  int own = 0;
  for_each_task(2, 10, [&](Index, int thread) { own += thread == 0 ? 1 : 0; });
  held = false;
  std::signal(SIGUSR1, before);
  EXPECT_EQ(own, 10);
}

TEST(Threads, TheChildOfAForkGetsThreadsOfItsOwn) {
  meet_helper();
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(pthread_equal(meet_helper(), pthread_self()));
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace weft::test
