#include "plan/tuner.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <limits>

#include "geometry/fail.hpp"
#include "plan/trial.hpp"
#include "plan/wisdom.hpp"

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
  Search(const Site& site, const Settings& settings, Recipe& recipe, const Arena* arena,
         std::vector<std::string>& notes)
      : site_(site),
        channel_(*site.channel),
        settings_(settings),
        recipe_(recipe),
        arena_(arena),
        notes_(notes),
        transports_(allowed_transports(settings, site.device.device, arena, channel_.size())) {}

  Choices run(const Choices& guess) {
    best_ = guess;
    for (const TransportEntry* transport : transports_) {
      if (best_.transport == nullptr) consider(with_transport(guess, *transport, settings_));
    }
    if (best_.transport == nullptr) {
      notes_.emplace_back("no candidate could be timed, so the plan is estimated");
      return guess;
    }
    vary_grid();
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
  void vary_grid() {
    const Choices start = best_;
    for (const Indices& grid : recipe_.grids()) {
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
    for (const EngineEntry* engine : allowed_engines(settings_, site_.device.device)) {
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
    // Not a reason to skip: a recipe that failed halfway may differ between the ranks.
    if (candidate.grid != recipe_.grid()) recipe_.prepare(channel_, candidate.grid);
    try {
      require(channel_, *candidate.engine);
      if (channel_.size() > 1) require(channel_, *candidate.transport);
      nanoseconds = time_candidate(site_, settings_, recipe_, candidate, arena_);
      outcome = concat(nanoseconds / 1000, " µs");
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unavailable && error.code() != ErrorCode::out_of_memory) throw;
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

  const Site& site_;
  Channel& channel_;
  const Settings& settings_;
  Recipe& recipe_;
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

Choices tune(const Site& site, const Settings& settings, Recipe& recipe, const Choices& guess,
             const Arena* arena, std::vector<std::string>& notes) {
  Wisdom wisdom(site, settings, recipe, arena, notes);
  if (const auto saved = wisdom.recall(guess)) {
    notes.push_back("from saved tuning: " + choices_text(*saved));
    return *saved;
  }
  if (settings.tuning.effort == Effort::estimate) return guess;
  std::unique_ptr<Recipe> rehearsal;
  site.channel->collectively([&] { rehearsal = recipe.rehearsal(); });
  if (rehearsal) rehearsal->prepare(*site.channel, {});
  Search search(site, settings, rehearsal ? *rehearsal : recipe, arena, notes);
  const Choices best = search.run(guess);
  // A search that was cut short counts as the lowest effort, so that a later one can improve it.
  if (best.transport != nullptr) {
    wisdom.remember(best, search.complete() ? settings.tuning.effort : Effort::estimate);
  }
  return best;
}

}  // namespace weft::detail
