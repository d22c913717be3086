#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/run/choices.hpp"
#include "plan/schedulers/scheduler.hpp"

namespace weft::detail {

/// The saved tuning of one problem. All members are collective; only rank 0 opens the file. Trouble
/// with the file is a warning and a note, never an error. Without a file they do nothing.
class Wisdom {
 public:
  Wisdom(const Resources& resources, const Settings& settings, const Scheduler& scheduler,
         const Arena* arena, std::vector<std::string>& notes);

  /// The choices saved by at least the effort asked for, if they can still be used.
  std::optional<Choices> recall(const Choices& guess);
  void remember(const Choices& choices, Effort effort);

 private:
  /// Runs `work` on rank 0, and returns its text on all ranks. Its error becomes the warning.
  template <class Work>
  std::string on_first_rank(Work&& work);

  const Resources& resources_;
  const Settings& settings_;
  const Scheduler& scheduler_;
  const Arena* arena_;
  std::vector<std::string>& notes_;
  std::string key_;
  bool usable_;
};

}  // namespace weft::detail
