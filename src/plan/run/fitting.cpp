#include "plan/run/fitting.hpp"

#include <array>
#include <map>

#include "plan/report/outline.hpp"
#include "schedule/decomposition/cost_model.hpp"

namespace weft::detail {
namespace {

constexpr int most_rounds = 1024;
constexpr Index negligible_bytes = 1024;

/// 2, 3, 4, 6, 8, 12 and so on.
int more_rounds(int rounds) { return rounds % 3 == 0 ? rounds / 3 * 4 : rounds / 2 * 3; }

Index most_bytes(const Fitting& fitting, const std::vector<Program>& programs) {
  auto bytes = static_cast<Index>(workspace_bytes(programs));
  fitting.maximum({&bytes, 1});
  return bytes;
}

/// Collective. The workspace of a plan in rounds, and what it reads of its peers' workspaces, on
/// the rank where that is most. The kernel counts both as the rank's resident memory.
Index most_resident_bytes(const Fitting& fitting, const std::vector<Program>& programs, int rank) {
  std::map<int, Index> most_of_peer;
  for (const Program& program : programs) {
    for (const Stage& stage : program.stages) {
      std::map<int, Index> of_peer;
      for_each_piece(stage, [&](const Piece& piece) {
        if (piece.space != Space::workspace || piece.rank == rank) return;
        of_peer[piece.rank] += piece.box.count() * static_cast<Index>(stage.element.bytes);
        most_of_peer[piece.rank] = std::max(most_of_peer[piece.rank], of_peer[piece.rank]);
      });
    }
  }
  auto bytes = static_cast<Index>(workspace_bytes(programs));
  for (const auto& [peer, read] : most_of_peer) bytes += read;
  fitting.maximum({&bytes, 1});
  return bytes;
}

/// Collective. For the programs of a plan that does not pipeline yet.
int network_depth(const Fitting& fitting, const Choices& choices, const Program& program) {
  std::array<Index, 3> most{};
  auto& [computed, sent, messages] = most;
  for (const Stage& stage : program.stages) {
    if (!stage.steps.empty()) computed += bytes_read(stage);
  }
  for (const Exchange& exchange : program.exchanges) {
    messages += std::ssize(exchange.sends);
    for (const Message& message : exchange.sends) sent += message.bytes;
  }
  fitting.maximum(most);
  if (messages == 0 || computed == 0) return 1;
  const int wanted = choices.network_depth.value_or(1);
  return wanted > 0 ? wanted : best_depth(computed, sent, messages, choices.engine->device);
}

}  // namespace

std::vector<Program> Fitting::fit(
    Choices& choices, const std::function<bool(const std::vector<Program>&)>& fits) const {
  choices.rounds = 0;
  if (choices.network_depth) choices.pipeline_depth = 1;
  std::vector<Program> programs = build(choices);
  if (choices.network_depth) {
    choices.pipeline_depth =
        network_depth(*this, choices, programs[programs[0].refusal ? programs.size() - 1 : 0]);
    if (choices.pipeline_depth > 1) programs = build(choices);
  }
  if (fits(programs)) return programs;
  Index least = most_bytes(*this, programs);
  Choices trial = choices;
  trial.pipeline_depth = 1;
  // Parts are whole rows or planes, so more rounds may need no less for a few steps.
  constexpr int patience = 3;
  Index previous = -1;
  int stalls = 0;
  for (int rounds = choices.pipeline_depth > 1 ? 0 : 2; rounds <= most_rounds && stalls < patience;
       rounds = rounds == 0 ? 2 : more_rounds(rounds)) {
    trial.rounds = rounds;
    programs = build(trial);
    if (fits(programs)) {
      choices = trial;
      return programs;
    }
    const Index bytes = most_bytes(*this, programs);
    if (bytes < least) choices = trial;
    least = std::min(least, bytes);
    if (rounds == 0) continue;
    if (bytes <= negligible_bytes) break;
    stalls = previous < 0 || bytes < previous - previous / 8 ? 0 : stalls + 1;
    if (stalls == 0) previous = bytes;
  }
  return build(choices);
}

std::vector<Program> Fitting::within_limit(Choices& choices, bool strict) const {
  const std::size_t limit = choices.workspace_limit;
  const auto fits = [&](const std::vector<Program>& programs) {
    return limit == 0 || static_cast<std::size_t>(most_bytes(*this, programs)) <= limit;
  };
  std::vector<Program> programs = fit(choices, fits);
  if (strict && !fits(programs)) {
    refuse("the workspace limit of ", limit, " bytes cannot be met; the least that can is ",
           most_bytes(*this, programs), " bytes");
  }
  if (choices.rounds == 0 || choices.engine->device != Device::cpu) return programs;
  // Up to three times the rounds keep the resident memory within the limit too.
  Index resident = most_resident_bytes(*this, programs, rank);
  Choices trial = choices;
  for (int step = 0; step < 3 && static_cast<std::size_t>(resident) > limit; ++step) {
    trial.rounds = more_rounds(trial.rounds);
    if (trial.rounds > most_rounds) break;
    std::vector<Program> finer = build(trial);
    const Index bytes = most_resident_bytes(*this, finer, rank);
    if (bytes >= resident || !fits(finer)) continue;
    resident = bytes;
    choices = trial;
    programs = std::move(finer);
  }
  return programs;
}

std::vector<std::string> fitting_notes(const Choices& choices,
                                       const std::vector<Program>& programs) {
  std::vector<std::string> notes;
  if (choices.rounds > 0) {
    notes.push_back(
        concat("the plan works in ", choices.rounds, " rounds within the caller's array, ",
               choices.workspace_limit > 0
                   ? concat("for the workspace limit of ", choices.workspace_limit, " bytes")
                   : "since its arrays and a whole workspace would not fit the memory"));
  }
  if (choices.exchange_precision == ExchangePrecision::full) return notes;
  if (std::ranges::all_of(programs, [](const Program& each) { return each.conversions.empty(); })) {
    notes.emplace_back(
        "the exchange precision changes nothing on this rank, which has no messages with wider "
        "reals");
  } else if (choices.exchange_precision == ExchangePrecision::single) {
    notes.emplace_back(
        "messages hold 32 bits of each real, so each exchange adds a relative L2 error of at most "
        "6e-8");
  } else {
    notes.emplace_back(
        "messages hold 16 bits of each real, so each exchange adds a relative L2 error of at most "
        "2e-4");
  }
  return notes;
}

}  // namespace weft::detail
