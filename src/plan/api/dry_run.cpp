#include <algorithm>
#include <numeric>

#include "base/environment.hpp"
#include "plan/report/outline.hpp"
#include "plan/run/fitting.hpp"
#include "schedule/assembly/transform.hpp"
#include "schedule/decomposition/grid.hpp"
#include "schedule/problem/description.hpp"
#include "weft/plan.hpp"

namespace weft::inline WEFT_ABI {
namespace {

// These keep a dry run within about a second and 200 MiB.
constexpr int most_node_ranks = 1 << 22;
constexpr Index most_peers = 1 << 15;
constexpr Index most_grid_trials = 2'000'000;

}  // namespace

Report dry_run(const Machine& machine, const Indices& shape, ElementType type,
               const Options& options) {
  using namespace detail;
  const int ranks = machine.ranks;
  if (ranks < 1 || machine.ranks_per_node < 0 || machine.rank < 0 || machine.rank >= ranks) {
    refuse("there is no rank ", machine.rank, " among ", ranks, " ranks with ",
           machine.ranks_per_node, " on a node");
  }
  const int per_node = machine.ranks_per_node > 0 ? std::min(machine.ranks_per_node, ranks) : ranks;
  if (per_node > most_node_ranks) {
    refuse("a dry run takes at most ", most_node_ranks, " ranks on a node, not ", per_node,
           "; give the ranks per node");
  }
  if (options.input.box || options.output.box) refuse("a dry run takes only built-in layouts");
  const Settings settings = settings_of(options);
  const Problem problem = make_problem(shape, type, problem_options(options), {}, {});
  const Device device = environment_choice<Device>("WEFT_DEVICE").value_or(options.device);
  Choices choices =
      with_transport({.grid = candidate_grids(problem, {}, ranks, most_grid_trials).front(),
                      .engine = allowed_engines(settings, device).front()},
                     *allowed_transports(settings, device, nullptr, ranks).front(), settings);
  const Decomposition decomposition = decompose(problem, {}, choices.grid, ranks);

  const int first = machine.rank - machine.rank % per_node;
  std::vector<int> node(std::min(per_node, ranks - first));
  std::iota(node.begin(), node.end(), first);
  const int threads = std::max(settings.threads, 1);
  const auto build = [&](const Choices& trial) {
    Platform platform = make_platform(machine.rank, ranks, node, trial, threads);
    platform.most_peers = most_peers;
    return transform_programs(problem, decomposition, platform);
  };
  const std::vector<Program> programs =
      Fitting{build, [](std::span<Index>) {}, machine.rank}.within_limit(choices);
  Report report = summary(programs, choices, per_node >= ranks);
  for (const Program& program : programs) report.programs.push_back(outline(program));
  report.problem = describe(problem);
  report.rank = machine.rank;
  report.ranks = ranks;
  report.threads = threads;
  const StageMemory memory = estimated_memory(programs, choices, threads);
  report.scratch_bytes = memory.scratch + memory.tables;
  report.notes = decomposition_notes(problem, decomposition, ranks);
  std::ranges::copy(fitting_notes(choices, programs), std::back_inserter(report.notes));
  if (!settings.tuning.wisdom.empty()) {
    report.notes.push_back(
        concat("saved tuning in '", settings.tuning.wisdom, "' is not shown: its entries belong ",
               "to the hardware and threads of real ranks, so only a real plan can look one up"));
  }
  if (settings.tuning.effort != Effort::estimate) {
    report.notes.emplace_back("a dry run times nothing, so these are the choices before tuning");
  }
  return report;
}

}  // namespace weft::inline WEFT_ABI
