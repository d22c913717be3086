#pragma once

#include "weft/indices.hpp"

namespace weft::detail::cpu {

using Task = void (*)(const void* context, Index task, int thread);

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

/// As many of `threads` as are worth waking for this much data.
int threads_for(Index bytes, int threads);

}  // namespace weft::detail::cpu
