#include "plan/run/job.hpp"

#include <algorithm>
#include <cstdio>

#include "base/fail.hpp"
#include "plan/report/outline.hpp"
#include "plan/run/host_share.hpp"
#include "plan/tuning/tuner.hpp"

namespace weft::detail {

Job::Job(std::shared_ptr<Channel> channel, Settings settings, std::unique_ptr<Scheduler> scheduler)
    : resources_{std::move(channel)},
      settings_(std::move(settings)),
      scheduler_(std::move(scheduler)),
      variables_(scheduler_->variables()) {}

void Job::plan() {
  Channel& channel = *resources_.channel;
  const Tuning& tuning = settings_.tuning;
  const Workspace given = std::exchange(settings_.workspace, {});
  if (channel.size() > 1) {
    check_agreement(
        channel,
        concat(scheduler_->describe(), "; ", describe(settings_), "; effort: ", tuning.effort,
               "; tuning runs: ", tuning.warmup_runs, "+", tuning.timed_runs,
               "; saved tuning: ", tuning.wisdom.empty() ? "no" : "yes", "; workspace: ",
               given                       ? "given"
               : settings_.defer_workspace ? "deferred"
                                           : "own"));
  }
  resources_.device = choose_device(channel, settings_.device, settings_.require_device);
  if (resources_.device.fallback)
    notes_.push_back("running on the host: " + *resources_.device.fallback);
  const DeviceScope scope(resources_.device);
  resources_.threads = choose_threads(channel, settings_.threads);
  resources_.in_place = settings_.in_place;
  if (given) check_workspace(given);
  scheduler_->prepare(channel, {});

  Choices choices{.grid = scheduler_->grid()};
  choices.engine = first_available(allowed_engines(settings_, resources_.device.device), notes_,
                                   [&](const EngineEntry& engine) {
                                     require(channel, engine);
                                     return &engine;
                                   });
  const std::shared_ptr<Arena>& arena = Access::arena(given);
  if (tuning.effort != Effort::estimate || !tuning.wisdom.empty()) {
    choices = tune(resources_, settings_, *scheduler_, choices, arena.get(), notes_);
    if (choices.grid != scheduler_->grid()) scheduler_->prepare(channel, choices.grid);
  }
  settings_.tuning.interrupted = nullptr;
  make_executor(choices, arena, !settings_.defer_workspace);
  input_ = executor_->programs().front().source;
  output_ = executor_->programs().front().target;
  if (tuning.log && channel.rank() == 0) std::fputs(report().text().c_str(), stderr);
}

void Job::make_executor(const Choices& choices, const std::shared_ptr<Arena>& arena,
                        bool allocate) {
  Channel& channel = *resources_.channel;
  auto entries =
      allowed_transports(settings_, resources_.device.device, arena.get(), channel.size());
  const auto chosen = std::find(entries.begin(), entries.end(), choices.transport);
  if (chosen != entries.end()) std::rotate(entries.begin(), chosen, chosen + 1);
  std::vector<std::string> notes;
  if (arena && arena->sharing() == Transport::automatic && channel.size() > 1) {
    notes.emplace_back("other ranks cannot map the given workspace, so data travels as messages");
  }
  std::size_t wrapped_bytes = 0;
  executor_ = first_available(entries, notes, [&](const TransportEntry& entry) {
    if (channel.size() > 1 || settings_.transport != Transport::automatic) require(channel, entry);
    const bool kept = &entry == choices.transport;
    auto executor = std::make_unique<Executor>(
        resources_, *scheduler_, kept ? choices : with_transport(choices, entry, settings_), arena,
        allocate);
    channel.collectively([&] { arguments_.reserve(executor->programs()); });
    wrapped_bytes = bytes_of_wrapped_workspace(*executor);
    return executor;
  });
  transport_notes_ = std::move(notes);
  buffer_workspace_bytes_ = wrapped_bytes;
}

void Job::check_workspace(const Workspace& workspace) {
  Channel& channel = *resources_.channel;
  const Arena* arena = Access::arena(workspace).get();
  channel.collectively([&] {
    if (arena == nullptr) refuse("the workspace is empty");
    if (arena->bytes() > 0 && !reachable(arena->data(), resources_.device)) {
      refuse("the workspace is not memory that the ", resources_.device.device, " can use");
    }
    if (arena->channel() != nullptr && !arena->channel()->congruent(channel)) {
      refuse("the workspace was made on another group of ranks than the plan");
    }
  });
  check_agreement(channel, concat("workspace sharing: ", arena->sharing()));
}

bool Job::still_started() {
  Execution& execution = executor_->execution();
  if (!execution.under_way()) return false;
  const Turn turn(resources_.channel->size());
  execution.drop_if_rejected();
  if (!execution.under_way()) claim_.release();
  return execution.under_way();
}

void Job::set_workspace(const Workspace& workspace) {
  if (running_) refuse("the plan is in the middle of another call");
  if (still_started()) refuse("the workspace cannot change between start and finish");
  resources_.channel->guard([&] {
    const DeviceScope scope(resources_.device);
    check_workspace(workspace);
    make_executor(Choices(executor_->choices()), Access::arena(workspace), false);
  });
}

void Job::set(const Variable& variable) {
  if (running_ || still_started()) refuse("the plan is in the middle of a call");
  variables_.set(variable);
}

std::size_t Job::bytes_of_wrapped_workspace(const Executor& executor) const {
  const Channel& channel = *resources_.channel;
  Choices choices = executor.choices();
  std::size_t bytes = workspace_bytes(executor.programs());
  // A workspace that peers cannot map takes another schedule.
  if (channel.size() > 1 && choices.transport->sharing != Transport::automatic) {
    choices.network_depth = 1;
    bytes = workspace_bytes(fitting_of(resources_, *scheduler_, {}).within_limit(choices, false));
  }
  return bytes == 0 ? 0 : bytes + workspace_alignment - 1;
}

Request Job::request(int program, const Buffer& source, const Buffer& target, const Call& call) {
  Stream stream = call.stream.value_or(settings_.stream);
  const std::exception_ptr refusal = exception_of([&] {
    if (!executor_->arena()) refuse("the workspace was deferred; call set_workspace first");
    if (resources_.channel->size() > 1 && records_graph(stream, resources_.device)) {
      refuse("only a plan of one rank can be captured in a CUDA graph");
    }
    variables_.check(executor_->programs()[program], resources_.device);
    arguments_.bind(executor_->programs(), program, source, target, settings_.in_place,
                    resources_.device);
    const Program& called = executor_->programs()[program];
    const std::span workspace(executor_->arena()->data(), called.workspace_bytes);
    arguments_.check_outside(workspace, called);
    claim_.take(workspace);
  });
  Request request = executor_->request(program, arguments_.addresses());
  request.addresses.stream = stream;
  request.addresses.user_data = call.user_data;
  request.addresses.variables = variables_.slots();
  request.refusal = refusal;
  request.timed = call.time_stages;
  return request;
}

template <class Work>
void Job::enter(const char* resumes, const Work& work) {
  const Turn turn(resources_.channel->size());
  const DeviceScope scope(resources_.device);
  if (running_.exchange(true)) refuse("the plan is in the middle of another call");
  Execution& execution = executor_->execution();
  const std::exception_ptr error = exception_of([&] {
    if (resumes != nullptr && !execution.under_way()) {
      refuse(resumes, " was called without a start");
    }
    if (resumes == nullptr && still_started()) {
      refuse("the previous call was started and has not been finished");
    }
    work(execution);
  });
  if (!execution.under_way()) claim_.release();
  running_.store(false, std::memory_order_release);
  if (error) std::rethrow_exception(error);
}

void Job::execute(int program, const Buffer& source, const Buffer& target, const Call& call) {
  enter(nullptr, [&](Execution& each) { each.run(request(program, source, target, call)); });
}

void Job::start(int program, const Buffer& source, const Buffer& target, const Call& call) {
  enter(nullptr, [&](Execution& each) {
    each.start(request(program, source, target, call), settings_.start_waits);
  });
}

bool Job::progress() {
  bool done = false;
  enter("progress", [&](Execution& each) { done = each.progress(); });
  return done;
}

void Job::finish() {
  enter("finish", [](Execution& each) { each.finish(); });
}

Report Job::report() const {
  const Channel& channel = *resources_.channel;
  Report report = summary(executor_->programs(), executor_->choices(), channel.single_node());
  report.problem = scheduler_->describe();
  report.rank = channel.rank();
  report.ranks = channel.size();
  report.threads = resources_.threads;
  report.scratch_bytes = executor_->scratch_bytes();
  report.programs = executor_->outlines();
  for (const auto& notes : {notes_, transport_notes_, scheduler_->notes(),
                            fitting_notes(executor_->choices(), executor_->programs())}) {
    report.notes.insert(report.notes.end(), notes.begin(), notes.end());
  }
  return report;
}

}  // namespace weft::detail
