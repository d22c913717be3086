#pragma once

#include <chrono>

namespace weft::detail {

/// Work that the thread which runs a stage does now and then between its tiles, for as long as
/// this object lives. Messages advance only inside MPI calls, and only that thread may make them.
class ProgressHook {
 public:
  /// `work` must outlive it.
  template <class Work>
  explicit ProgressHook(const Work& work)
      : ProgressHook([](const void* context) { (*static_cast<const Work*>(context))(); }, &work) {}
  ProgressHook(const ProgressHook&) = delete;
  ProgressHook& operator=(const ProgressHook&) = delete;
  ~ProgressHook();

  /// Does the work of this thread's hook, if it has one that did not run a moment ago.
  static void run_if_due();

 private:
  ProgressHook(void (*work)(const void*), const void* context);

  void (*work_)(const void*);
  const void* context_;
  ProgressHook* outer_;
  std::chrono::steady_clock::time_point due_{};
};

}  // namespace weft::detail
