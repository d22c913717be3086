#pragma once

#include <chrono>

namespace weft::detail {

/// Work that the thread which runs a stage does now and then between its tiles, for as long as
/// this object lives. Messages advance only inside MPI calls, and only that thread may make them.
class Errand {
 public:
  /// `work` must outlive it.
  template <class Work>
  explicit Errand(const Work& work)
      : Errand([](const void* context) { (*static_cast<const Work*>(context))(); }, &work) {}
  Errand(const Errand&) = delete;
  Errand& operator=(const Errand&) = delete;
  ~Errand();

  /// Does the errand of this thread, if it has one that was not done a moment ago.
  static void run_if_due();

 private:
  Errand(void (*work)(const void*), const void* context);

  void (*work_)(const void*);
  const void* context_;
  Errand* outer_;
  std::chrono::steady_clock::time_point due_{};
};

}  // namespace weft::detail
