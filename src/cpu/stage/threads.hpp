#pragma once

#include <algorithm>

#include "weft/indices.hpp"

namespace weft::detail::cpu {

using Task = void (*)(const void* context, Index task, int thread);

/// Gives this thread its helpers now, so that `run_tasks` need not allocate them. A stage uses
/// `threads` of the `planned` ones of its plan.
void start_threads(int threads, int planned);

/// Runs tasks on up to `threads` threads and makes their streamed stores visible. After a task
/// throws, no further one starts, and the exception is thrown again here.
void run_tasks(int threads, Index count, Task task, const void* context);

/// Calls `function(task, thread)` for each task below `count`.
template <class Function>
void for_each_task(int threads, Index count, const Function& function) {
  run_tasks(
      threads, count,
      [](const void* context, Index task, int thread) {
        (*static_cast<const Function*>(context))(task, thread);
      },
      &function);
}

/// Calls `function(first, count)` for ranges that cover `total` items of a few bytes each.
template <class Function>
void for_each_range(int threads, Index total, const Function& function) {
  constexpr Index range = 1 << 14;
  if (threads == 1 || total <= range) return function(Index{0}, total);
  for_each_task(threads, (total + range - 1) / range, [&](Index task, int) {
    function(task * range, std::min(range, total - task * range));
  });
}

/// As many of `threads` as are worth waking for this much data.
int threads_for(Index bytes, int threads);

}  // namespace weft::detail::cpu
