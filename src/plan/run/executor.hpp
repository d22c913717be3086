#pragma once

#include <memory>
#include <vector>

#include "plan/run/choices.hpp"
#include "plan/run/execution.hpp"
#include "plan/run/fitting.hpp"
#include "plan/schedulers/scheduler.hpp"
#include "weft/options.hpp"
#include "weft/report.hpp"

namespace weft::detail {

/// For a scheduler on real ranks, of which `node_ranks` may share their workspace with this one.
Fitting fitting_of(const Resources& resources, const Scheduler& scheduler,
                   std::span<const int> node_ranks);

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

  /// A call of one program, for `execution()`. `arrays` has the caller's addresses, stream and
  /// data.
  Request request(int program, const Addresses& arrays);
  Execution& execution() { return execution_; }

  /// The report of each program, with what its runners and messengers know.
  std::vector<ProgramReport> outlines() const;

 private:
  /// Turns to rounds if the arrays and the workspace would not fit together.
  void fit_memory(const Resources& resources, const Fitting& fitting);
  void adopt(std::shared_ptr<Arena> arena, bool allocate);
  void make_runners(const Resources& resources);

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
  /// Last, since it ends a call that is still under way.
  Execution execution_;
};

}  // namespace weft::detail
