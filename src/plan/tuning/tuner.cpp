#include "plan/tuning/tuner.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <limits>

#include "base/fail.hpp"
#include "plan/tuning/trial.hpp"
#include "plan/tuning/wisdom.hpp"

namespace weft::detail {
namespace {

/// A candidate must win by this much, so that noise does not overturn the first guess.
constexpr double required_gain = 0.98;

std::string choices_text(const Choices& choices) {
  std::string text = choices.grid.empty() ? "" : concat("grid ", choices.grid, ", ");
  text += concat("engine ", choices.engine->name, ", kernel variant ", choices.kernel_variant,
                 ", transport ", choices.transport->name);
  if (choices.transport->pipelined) text += concat(", depth ", choices.pipeline_depth);
  return text;
}

/// Changes one choice at a time, and keeps each change that is faster.
class Search {
 public:
  Search(const Resources& resources, const Settings& settings, Scheduler& scheduler,
         const Arena* arena, std::vector<std::string>& notes)
      : resources_(resources),
        channel_(*resources.channel),
        settings_(settings),
        scheduler_(scheduler),
        arena_(arena),
        notes_(notes),
        transports_(allowed_transports(settings, resources.device.device, arena, channel_.size())) {
  }

  Choices run(const Choices& guess, const std::vector<Indices>& grids) {
    best_ = guess;
    for (const TransportEntry* transport : transports_) {
      if (best_.transport == nullptr) consider(with_transport(guess, *transport, settings_));
    }
    if (best_.transport == nullptr) {
      notes_.emplace_back("no candidate could be timed, so the plan is estimated");
      return guess;
    }
    vary_grid(grids);
    if (settings_.tuning.effort == Effort::patient) {
      vary_transport();
      vary_engine();
    }
    notes_.push_back(concat("tuned over ", timed_, timed_ == 1 ? " candidate" : " candidates",
                            stopped_ ? " until the time limit" : "", ": ", choices_text(best_),
                            ", ", best_nanoseconds_ / 1000, " µs"));
    return best_;
  }

  bool complete() const { return best_.transport != nullptr && !stopped_; }

 private:
  void vary_grid(const std::vector<Indices>& grids) {
    const Choices start = best_;
    for (const Indices& grid : grids) {
      Choices candidate = start;
      candidate.grid = grid;
      if (grid != start.grid) consider(candidate);
    }
  }

  void vary_transport() {
    if (channel_.size() == 1) return;
    const Choices start = best_;
    for (const TransportEntry* transport : transports_) {
      Choices candidate = with_transport(start, *transport, settings_);
      if (transport != start.transport && !consider(candidate)) continue;
      if (!transport->pipelined || settings_.pipeline_depth > 0) continue;
      for (const int depth : {2, 4, 16}) {
        candidate.pipeline_depth = depth;
        consider(candidate);
      }
    }
  }

  void vary_engine() {
    const Choices start = best_;
    const int variants = settings_.tuning.kernels ? settings_.tuning.kernel_candidates : 1;
    for (int variant = 1; variant < variants; ++variant) {
      Choices candidate = start;
      candidate.kernel_variant = variant;
      consider(candidate);
    }
    for (const EngineEntry* engine : allowed_engines(settings_, resources_.device.device)) {
      Choices candidate = start;
      candidate.engine = engine;
      if (engine != start.engine) consider(candidate);
    }
  }

  bool out_of_time() {
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - started_;
    Index late = timed_ > 0 && spent.count() > settings_.tuning.time_limit ? 1 : 0;
    channel_.maximum({&late, 1});
    stopped_ = stopped_ || late != 0;
    return stopped_;
  }

  /// In nanoseconds, or -1 if the candidate cannot run.
  Index time(const Choices& candidate) {
    std::string outcome;
    Index nanoseconds = -1;
    // Not a reason to skip: a scheduler that failed halfway may differ between the ranks.
    if (candidate.grid != scheduler_.grid()) scheduler_.prepare(channel_, candidate.grid);
    try {
      require(channel_, *candidate.engine);
      if (channel_.size() > 1) require(channel_, *candidate.transport);
      nanoseconds = time_candidate(resources_, settings_, scheduler_, candidate, arena_);
      outcome = concat(nanoseconds / 1000, " µs");
    } catch (const Error& error) {
      const bool limited =
          settings_.workspace_limit > 0 && error.code() == ErrorCode::invalid_argument;
      if (error.code() != ErrorCode::unavailable && error.code() != ErrorCode::out_of_memory &&
          !limited)
        throw;
      outcome = error.what();
      if (error.code() == ErrorCode::out_of_memory) {
        notes_.push_back(concat("the tuner skipped ", choices_text(candidate), ": ", outcome));
      }
    }
    if (settings_.tuning.log && channel_.rank() == 0) {
      std::fputs(concat("weft: ", choices_text(candidate), ": ", outcome, "\n").c_str(), stderr);
    }
    return nanoseconds;
  }

  /// Whether the candidate could be timed.
  bool consider(const Choices& candidate) {
    if (out_of_time()) return false;
    const Index nanoseconds = time(candidate);
    if (nanoseconds < 0) return false;
    const auto wins = [&] {
      return static_cast<double>(nanoseconds) <
             required_gain * static_cast<double>(best_nanoseconds_);
    };
    const bool first = timed_++ == 0;
    // The machine may have been slower when the best was timed, so that gets a second turn.
    if (!first && wins()) {
      if (const Index again = time(best_); again >= 0) {
        best_nanoseconds_ = std::min(best_nanoseconds_, again);
      }
    }
    if (first || wins()) {
      best_ = candidate;
      best_nanoseconds_ = nanoseconds;
    }
    return true;
  }

  const Resources& resources_;
  Channel& channel_;
  const Settings& settings_;
  Scheduler& scheduler_;
  const Arena* arena_;
  std::vector<std::string>& notes_;
  std::vector<const TransportEntry*> transports_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  Choices best_;
  Index best_nanoseconds_ = 0;
  int timed_ = 0;
  bool stopped_ = false;
};

}  // namespace

Choices tune(const Resources& resources, const Settings& settings, Scheduler& scheduler,
             const Choices& guess, const Arena* arena, std::vector<std::string>& notes) {
  Wisdom wisdom(resources, settings, scheduler, arena, notes);
  if (const auto saved = wisdom.recall(guess)) {
    notes.push_back("from saved tuning: " + choices_text(*saved));
    return *saved;
  }
  if (settings.tuning.effort == Effort::estimate) return guess;
  std::unique_ptr<Scheduler> rehearsal;
  resources.channel->collectively([&] { rehearsal = scheduler.rehearsal(); });
  if (rehearsal) rehearsal->prepare(*resources.channel, scheduler.grid());
  Search search(resources, settings, rehearsal ? *rehearsal : scheduler, arena, notes);
  // The operations may rule out grids that would suit their rehearsal.
  const Choices best = search.run(guess, scheduler.grids());
  // A search that was cut short counts as the lowest effort, so that a later one can improve it.
  if (best.transport != nullptr) {
    wisdom.remember(best, search.complete() ? settings.tuning.effort : Effort::estimate);
  }
  return best;
}

}  // namespace weft::detail
