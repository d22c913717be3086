#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <utility>
#include <vector>

#include "program/runner.hpp"

namespace weft::detail {

/// Empties the list, and throws what the first failed task threw.
inline void do_side_by_side(Preparations& list) {
  constexpr std::size_t most_threads = 16;
  const Preparations tasks = std::exchange(list, {});
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t task = next++; task < tasks.size(); task = next++) tasks[task]();
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min(tasks.size(), most_threads)) {
    helpers.push_back(std::async(std::launch::async | std::launch::deferred, work));
  }
  work();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace weft::detail
