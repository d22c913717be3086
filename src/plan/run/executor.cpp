#include "plan/run/executor.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <future>
#include <utility>

#include "base/fail.hpp"
#include "plan/report/outline.hpp"
#include "plan/run/host_share.hpp"
#include "plan/run/peer_offsets.hpp"
#include "program/progress_hook.hpp"
#include "weft/memory.hpp"

namespace weft::detail {
namespace {

/// Whether the stage runs the user's code. Refuses arrays that the device cannot read.
bool inspect_operations(const Stage& stage, const DeviceChoice& device) {
  bool calls_back = false;
  for (const Step& step : stage.steps) {
    const auto* elementwise = std::get_if<Elementwise>(&step.work);
    if (elementwise == nullptr) continue;
    for (const StageOperation& operation : elementwise->operations) {
      calls_back = calls_back || std::holds_alternative<Callback>(operation);
      const auto* multiply = std::get_if<Multiply>(&operation);
      if (multiply != nullptr &&
          (multiply->factors == nullptr || !reachable(multiply->factors, device))) {
        refuse("the array to multiply by is not memory that the ", device.device, " can use");
      }
    }
  }
  return calls_back;
}

/// Short lines need too little to be worth an estimate.
StageMemory memory_of_long_lines(const std::vector<Program>& programs, const Choices& choices,
                                 int threads) {
  const Program& program = programs.front();
  const Index longest =
      std::max(std::ranges::max(program.source.shape), std::ranges::max(program.target.shape));
  return longest >= Index{1} << 14 ? estimated_memory(programs, choices, threads) : StageMemory{};
}

/// Empties the list, and throws what the first failed task threw.
void do_side_by_side(Preparations& list) {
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

/// Does nothing without a failure.
void throw_as_error(const std::exception_ptr& failure) {
  try {
    if (failure) std::rethrow_exception(failure);
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    fail(ErrorCode::callback, "a callback threw: ", error.what());
  } catch (...) {
    fail(ErrorCode::callback, "a callback threw");
  }
}

}  // namespace

template <class Work>
void Executor::attempt(Work&& work) {
  std::exception_ptr failure = exception_of(work);
  if (!failure_) failure_ = std::move(failure);
}

Executor::Executor(const Resources& resources, const Scheduler& scheduler, const Choices& choices,
                   std::shared_ptr<Arena> arena, bool allocate)
    : channel_(resources.channel),
      rank_(channel_->rank()),
      device_(resources.device.device),
      choices_(choices) {
  Channel& channel = *channel_;
  channel.collectively([&] {
    programs_ = scheduler.build(
        make_platform(rank_, channel.size(), channel.node_ranks(), choices, resources.threads));
    workers_.resize(programs_.size());
  });
  if (device_ == Device::cpu) {
    const StageMemory memory = memory_of_long_lines(programs_, choices, resources.threads);
    shared_table_bytes_ = memory.tables;
    require_host_memory(channel, (!arena && allocate ? workspace_bytes(programs_) : 0) +
                                     memory.scratch + memory.tables);
  }
  adopt(std::move(arena), allocate);
  if (choices.transport->direct) exchange_peer_offsets(channel, programs_);
  channel.collectively([&] { make_runners(resources); });
  for (std::size_t number = 0; number < programs_.size(); ++number) {
    Workers& workers = workers_[number];
    Index fallible = workers.fallible || device_ == Device::gpu ? 1 : 0;
    channel.maximum({&fallible, 1});
    workers.fallible = fallible != 0;
    // With one node and direct access, or with one rank, no exchange has a message.
    const bool silent = channel.size() == 1 || (choices.transport->direct && channel.single_node());
    if (arena_ && !silent && !programs_[number].exchanges.empty()) {
      workers.messengers =
          choices.transport->make_messengers(channel_, arena_, programs_[number].exchanges);
    }
  }
}

void Executor::adopt(std::shared_ptr<Arena> arena, bool allocate) {
  const std::size_t needed = workspace_bytes(programs_);
  if (!arena && !allocate) return;
  arena_ = arena ? std::move(arena) : make_arena(channel_, *choices_.transport, needed);
  channel_->collectively([&] {
    // A caller's buffer may start anywhere, and then loses its first bytes.
    const std::size_t skipped =
        -reinterpret_cast<std::uintptr_t>(arena_->data()) % workspace_alignment;
    if (needed > 0 && arena_->bytes() < needed + skipped) {
      refuse("the workspace has ", arena_->bytes(), " bytes, but the plan needs ",
             needed + skipped);
    }
    if (needed > 0 && skipped > 0) {
      arena_ = wrap_arena(arena_->data() + skipped, arena_->bytes() - skipped, device_, arena_);
    }
    workspace_ = arena_->data();
    const std::span<const int> mapped = arena_->ranks();
    const std::span<const int> node = channel_->node_ranks();
    if (choices_.transport->direct && node.size() > 1 &&
        !std::includes(mapped.begin(), mapped.end(), node.begin(), node.end())) {
      fail(ErrorCode::unavailable, "the transport '", choices_.transport->name,
           "' cannot be used: a workspace of this node is not mapped");
    }
  });
}

void Executor::make_runners(const Resources& resources) {
  const RunnerSettings settings{resources.threads, choices_.kernel_variant,
                                static_cast<int>(channel_->node_ranks().size())};
  Preparations now;
  for (std::size_t number = 0; number < programs_.size(); ++number) {
    const Program& program = programs_[number];
    Workers& workers = workers_[number];
    for (const Stage& stage : program.stages) {
      workers.fallible = inspect_operations(stage, resources.device) || workers.fallible;
      workers.runners.push_back(choices_.engine->make_runner(stage, settings));
      scratch_bytes_ = std::max(scratch_bytes_, workers.runners.back()->scratch_bytes());
    }
    // A mistake in the user's code shows while planning. Other programs wait for their first call.
    Preparations& list = number == 0 || workers.fallible ? now : workers.preparations;
    for (const auto& runner : workers.runners) runner->list_preparations(list);
    workers.under_way.resize(program.exchanges.size());
    workers.milliseconds.resize(program.actions.size());
  }
  scratch_ = allocate(scratch_bytes_, device_);
  do_side_by_side(now);
}

std::size_t Executor::scratch_bytes() const {
  std::size_t bytes = scratch_bytes_ + shared_table_bytes_;
  for (const Workers& workers : workers_) {
    for (const auto& runner : workers.runners) bytes += runner->table_bytes();
  }
  return bytes;
}

void Executor::start(int program, const Addresses& arrays, bool timed) {
  current_ = program;
  timed_ = timed;
  addresses_ = arrays;
  addresses_.scratch = static_cast<std::byte*>(scratch_.get());
  const bool alone = arena_->ranks().empty();
  addresses_.ranks = alone ? std::span<const int>(&rank_, 1) : arena_->ranks();
  addresses_.workspaces = alone ? std::span<std::byte* const>(&workspace_, 1) : arena_->bases();
  Preparations& preparations = workers_[program].preparations;
  if (!preparations.empty()) attempt([&] { do_side_by_side(preparations); });
  attempt([&] { arena_->acquire(addresses_.stream); });
  if (timed && device_ == Device::gpu) attempt([&] { synchronize(addresses_.stream); });
  take_actions(0, programs_[program].eager_actions);
}

void Executor::finish() {
  const Program& program = programs_[current_];
  take_actions(program.eager_actions, program.actions.size());
  attempt([&] { arena_->release(addresses_.stream); });
  const std::exception_ptr failure = std::exchange(failure_, nullptr);
  if (workers_[current_].fallible) return channel_->collectively([&] { throw_as_error(failure); });
  throw_as_error(failure);
}

void Executor::take_actions(std::size_t first, std::size_t last) try {
  using Clock = std::chrono::steady_clock;
  for (std::size_t index = first; index < last; ++index) {
    const Clock::time_point before = timed_ ? Clock::now() : Clock::time_point();
    take(programs_[current_].actions[index]);
    if (!timed_) continue;
    if (device_ == Device::gpu) attempt([&] { synchronize(addresses_.stream); });
    workers_[current_].milliseconds[index] =
        std::chrono::duration<double, std::milli>(Clock::now() - before).count();
  }
} catch (...) {
  channel_->break_off();
  throw;
}

void Executor::take(const Action& action) {
  Workers& workers = workers_[current_];
  if (action.type == Action::Type::fence) return attempt([&] { arena_->fence(addresses_.stream); });
  if (action.type != Action::Type::run) {
    if (workers.messengers.empty()) return;
    Messenger& messenger = *workers.messengers[action.index];
    const bool starts = action.type == Action::Type::start;
    workers.under_way[action.index] = starts ? 1 : 0;
    return starts ? messenger.start(addresses_) : messenger.finish(addresses_);
  }
  const auto advance_messages = [&workers] {
    for (std::size_t exchange = 0; exchange < workers.messengers.size(); ++exchange) {
      if (workers.under_way[exchange] != 0) workers.messengers[exchange]->progress();
    }
  };
  attempt([&] {
    std::optional<ProgressHook> hook;
    if (!workers.messengers.empty()) hook.emplace(advance_messages);
    if (!failure_) workers.runners[action.index]->run(addresses_);
  });
  advance_messages();
}

std::vector<ProgramReport> Executor::outlines() const {
  std::vector<ProgramReport> reports(programs_.size());
  for (std::size_t number = 0; number < programs_.size(); ++number) {
    const Workers& workers = workers_[number];
    reports[number] =
        outline(programs_[number], workers.runners, workers.messengers, workers.milliseconds);
  }
  return reports;
}

}  // namespace weft::detail
