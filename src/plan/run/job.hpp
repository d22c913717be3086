#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "plan/run/arguments.hpp"
#include "plan/run/executor.hpp"
#include "plan/run/variables.hpp"
#include "plan/run/workspace_claim.hpp"
#include "weft/plan_base.hpp"

namespace weft::detail {

/// What stands behind every public plan: it chooses how a scheduler runs, and checks each call.
class Job {
 public:
  /// Collective. `make_scheduler(channel)` must not communicate, and may throw on some ranks.
  template <class AnyOptions, class MakeScheduler>
  static std::unique_ptr<Job> make(MPI_Comm comm, const AnyOptions& options,
                                   MakeScheduler&& make_scheduler) {
    std::unique_ptr<Job> job;
    Channel::open(comm, [&](const std::shared_ptr<Channel>& channel) {
      Settings settings = settings_of(options);
      job = std::make_unique<Job>(channel, std::move(settings),
                                  make_scheduler(static_cast<const Channel&>(*channel)));
      job->plan();
    });
    return job;
  }

  Job(std::shared_ptr<Channel> channel, Settings settings, std::unique_ptr<Scheduler> scheduler);
  /// A call that is under way ends before its arguments and its claim do.
  ~Job() { executor_.reset(); }

  /// Collective. An in-place plan takes the same buffer twice.
  void execute(int program, const Buffer& source, const Buffer& target, const Call& call);
  void start(int program, const Buffer& source, const Buffer& target, const Call& call);
  bool progress();
  void finish();

  void set_workspace(const Workspace& workspace);
  void set(const Variable& variable);
  std::size_t buffer_workspace_bytes() const { return buffer_workspace_bytes_; }
  Report report() const;

  /// They stay where they are for the life of the job, since callers keep references.
  const Side& input() const { return input_; }
  const Side& output() const { return output_; }
  const Scheduler& scheduler() const { return *scheduler_; }
  const Settings& settings() const { return settings_; }
  const Resources& resources() const { return resources_; }
  const Executor& executor() const { return *executor_; }

 private:
  void plan();
  /// With the first transport that works, starting from the one in `choices`.
  void make_executor(const Choices& choices, const std::shared_ptr<Arena>& arena, bool allocate);
  /// Collective.
  std::size_t bytes_of_wrapped_workspace(const Executor& executor) const;
  /// Whether a call was started, and neither finished nor refused by another rank.
  bool still_started();
  void check_workspace(const Workspace& workspace);
  /// Checks the arguments and claims the workspace. What is wrong goes into the request.
  Request request(int program, const Buffer& source, const Buffer& target, const Call& call);
  /// Runs a call or a part of one. With `resumes`, a call must be under way, and otherwise none.
  template <class Work>
  void enter(const char* resumes, const Work& work);

  Resources resources_;
  Settings settings_;
  std::unique_ptr<Scheduler> scheduler_;
  std::unique_ptr<Executor> executor_;
  Side input_;
  Side output_;
  std::vector<std::string> notes_;
  std::vector<std::string> transport_notes_;
  std::size_t buffer_workspace_bytes_ = 0;
  Arguments arguments_;
  Variables variables_;
  WorkspaceClaim claim_;
  /// Within a call, where a callback or another thread might call again.
  std::atomic<bool> running_ = false;
};

}  // namespace weft::detail
