#include <gtest/gtest.h>

#include <thread>

#include "cpu/stage/threads.hpp"
#include "program/progress_hook.hpp"

namespace weft::test {
namespace {

TEST(ProgressHook, RunsBetweenTasksOnTheCallingThreadAlone) {
  for (const int threads : {1, 3}) {
    std::vector<std::thread::id> runners;
    const auto note = [&] { runners.push_back(std::this_thread::get_id()); };
    const auto run_tasks = [&] {
      detail::cpu::for_each_task(threads, 6, [](Index, int) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      });
    };
    {
      const detail::ProgressHook hook(note);
      run_tasks();
    }
    run_tasks();
    // Other threads may take every task.
    EXPECT_GE(std::ssize(runners), threads == 1 ? 6 : 0);
    EXPECT_LE(std::ssize(runners), 6);
    EXPECT_EQ(runners, std::vector(runners.size(), std::this_thread::get_id()));
  }
}

}  // namespace
}  // namespace weft::test
