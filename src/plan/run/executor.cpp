#include "plan/run/executor.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/fail.hpp"
#include "engine/narrowing.hpp"
#include "plan/report/outline.hpp"
#include "plan/run/host_share.hpp"
#include "plan/run/peer_offsets.hpp"
#include "plan/run/preparations.hpp"
#include "weft/memory.hpp"

namespace weft::detail {
namespace {

/// Refuses arrays that the device cannot read.
void check_factors(const Stage& stage, const DeviceChoice& device) {
  for (const Step& step : stage.steps) {
    const auto* elementwise = std::get_if<Elementwise>(&step.work);
    if (elementwise == nullptr) continue;
    for (const StageOperation& operation : elementwise->operations) {
      const auto* multiply = std::get_if<Multiply>(&operation);
      if (multiply != nullptr &&
          (multiply->factors == nullptr || !reachable(multiply->factors, device))) {
        refuse("the array to multiply by is not memory that the ", device.device, " can use");
      }
    }
  }
}

std::size_t array_bytes(const Program& program, bool in_place) {
  const auto bytes_of = [](const Side& side) {
    return static_cast<std::size_t>(side.bytes * (side.separate ? side.layout.batch : 1));
  };
  const std::size_t source = bytes_of(program.source);
  const std::size_t target = bytes_of(program.target);
  return in_place ? std::max(source, target) : source + target;
}

/// Short lines need too little to be worth an estimate.
StageMemory memory_of_long_lines(const std::vector<Program>& programs, const Choices& choices,
                                 int threads) {
  const Program& program = programs.front();
  const Index longest =
      std::max(std::ranges::max(program.source.shape), std::ranges::max(program.target.shape));
  return longest >= Index{1} << 14 ? estimated_memory(programs, choices, threads) : StageMemory{};
}

}  // namespace

Fitting fitting_of(const Resources& resources, const Scheduler& scheduler,
                   std::span<const int> node_ranks) {
  Channel& channel = *resources.channel;
  const auto build = [&, node_ranks](const Choices& choices) {
    std::vector<Program> programs;
    channel.collectively([&] {
      programs = scheduler.build(
          make_platform(channel.rank(), channel.size(), node_ranks, choices, resources.threads));
    });
    return programs;
  };
  return {build, [&](std::span<Index> values) { channel.maximum(values); }, channel.rank()};
}

Executor::Executor(const Resources& resources, const Scheduler& scheduler, const Choices& choices,
                   std::shared_ptr<Arena> arena, bool allocate)
    : channel_(resources.channel),
      rank_(channel_->rank()),
      device_(resources.device.device),
      choices_(choices),
      execution_(*channel_, resources.device) {
  Channel& channel = *channel_;
  const Fitting fitting = fitting_of(resources, scheduler, channel.node_ranks());
  programs_ = fitting.within_limit(choices_);
  if (arena && choices_.network_depth && choices_.pipeline_depth > 1) {
    // A pipeline may need more workspace, which is no reason to refuse the caller's.
    Index lacking = arena->bytes() < workspace_bytes(programs_) ? 1 : 0;
    channel.maximum({&lacking, 1});
    if (lacking != 0) choices_.network_depth = 1;
    if (lacking != 0) programs_ = fitting.within_limit(choices_);
  }
  if (choices.workspace_limit == 0 && !arena && allocate) fit_memory(resources, fitting);
  workers_.resize(programs_.size());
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
    workers.classify(programs_[number], rank_, device_, *choices.transport);
  }
}

void Executor::fit_memory(const Resources& resources, const Fitting& fitting) {
  const std::size_t arrays = array_bytes(programs_.front(), resources.in_place);
  const auto fits = [&](const std::vector<Program>& programs) {
    return fits_comfortably(*channel_, resources.device, arrays + workspace_bytes(programs));
  };
  // Arrays that do not fit even alone may be files, or may never be made.
  if (fits(programs_) || !memory_holds(*channel_, resources.device, arrays)) return;
  // The last of the memory is better left to the program than spent on fewer rounds.
  auto modest = static_cast<Index>(arrays / 16);
  channel_->maximum({&modest, 1});
  programs_ = fitting.fit(choices_, [&](const std::vector<Program>& programs) {
    auto bytes = static_cast<Index>(workspace_bytes(programs));
    channel_->maximum({&bytes, 1});
    return bytes <= modest / 8 || (bytes <= 2 * modest && fits(programs));
  });
}

void Executor::adopt(std::shared_ptr<Arena> arena, bool allocate) {
  const std::size_t needed = workspace_bytes(programs_);
  if (!arena && !allocate) return;
  const bool sparing = !arena && choices_.rounds > 0;
  arena_ = arena ? std::move(arena) : make_arena(channel_, *choices_.transport, needed);
  if (sparing) arena_->keep_pages_small();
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
                                static_cast<int>(channel_->node_ranks().size()),
                                resources.in_place};
  Preparations now;
  for (std::size_t number = 0; number < programs_.size(); ++number) {
    const Program& program = programs_[number];
    Workers& workers = workers_[number];
    for (const Stage& stage : program.stages) {
      check_factors(stage, resources.device);
      workers.fallible = workers.fallible || calls_back(stage);
      const auto conversion = program.conversions.find(static_cast<int>(workers.runners.size()));
      workers.runners.push_back(
          conversion == program.conversions.end()
              ? choices_.engine->make_runner(stage, settings)
              : make_narrow_runner(device_, stage, conversion->second, settings));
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

Request Executor::request(int program, const Addresses& arrays) {
  Request request{programs_, program, &workers_[program], arena_.get(), arrays};
  Addresses& addresses = request.addresses;
  addresses.scratch = static_cast<std::byte*>(scratch_.get());
  const bool alone = !arena_ || arena_->ranks().empty();
  addresses.ranks = alone ? std::span<const int>(&rank_, 1) : arena_->ranks();
  addresses.workspaces = alone ? std::span<std::byte* const>(&workspace_, 1) : arena_->bases();
  return request;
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
