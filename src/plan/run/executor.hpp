#pragma once

#include <exception>
#include <memory>
#include <vector>

#include "plan/run/choices.hpp"
#include "plan/schedulers/scheduler.hpp"
#include "weft/options.hpp"
#include "weft/report.hpp"

namespace weft::detail {

/// The programs of a scheduler with one set of choices, and all that they need to run.
class Executor {
 public:
  /// Collective. With neither an `arena` nor `allocate`, it can be queried but not run.
  Executor(const Resources& resources, const Scheduler& scheduler, const Choices& choices,
           std::shared_ptr<Arena> arena, bool allocate);

  const Choices& choices() const { return choices_; }
  const std::vector<Program>& programs() const { return programs_; }
  const std::shared_ptr<Arena>& arena() const { return arena_; }
  /// With the tables of all runners.
  std::size_t scratch_bytes() const;

  /// Collective, after a barrier. `arrays` has the caller's addresses, stream and data. Both go on
  /// through every exchange after a stage or a fence has failed, so that no peer waits; `finish`
  /// then throws. A messenger that fails cannot go on, so it breaks off the channel.
  void start(int program, const Addresses& arrays, bool timed);
  void finish();

  /// The report of each program, with what its runners and messengers know.
  std::vector<ProgramReport> outlines() const;

 private:
  struct Workers {
    std::vector<std::unique_ptr<Runner>> runners;
    std::vector<std::unique_ptr<Messenger>> messengers;
    std::vector<char> under_way;
    /// For each action.
    std::vector<double> milliseconds;
    /// Whether a stage may fail on some rank, so that the ranks must compare outcomes.
    bool fallible = false;
    /// What its runners have left for the first call.
    Preparations preparations;
  };

  void adopt(std::shared_ptr<Arena> arena, bool allocate);
  void make_runners(const Resources& resources);
  void take_actions(std::size_t first, std::size_t last);
  void take(const Action& action);
  /// Keeps the first failure for `finish`.
  template <class Work>
  void attempt(Work&& work);

  std::shared_ptr<Channel> channel_;
  int rank_;
  Device device_;
  Choices choices_;
  std::vector<Program> programs_;
  std::shared_ptr<Arena> arena_;
  std::byte* workspace_ = nullptr;
  std::shared_ptr<void> scratch_;
  std::size_t scratch_bytes_ = 0;
  std::size_t shared_table_bytes_ = 0;
  std::vector<Workers> workers_;

  int current_ = 0;
  bool timed_ = false;
  Addresses addresses_;
  std::exception_ptr failure_;
};

}  // namespace weft::detail
