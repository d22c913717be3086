#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <memory>
#include <vector>

#include "comm/started_call.hpp"
#include "device/selection.hpp"
#include "transport/transport.hpp"

namespace weft::detail {

/// What runs the actions of one program.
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
  /// The first actions, whose stages can run before the ranks agree on the call: they write only
  /// this rank's workspace, and run none of the user's code.
  std::size_t early_actions = 0;
  /// Those stages take so little time that `start` runs them in any case.
  bool starts_quickly = false;
  /// No later stage writes anything that other ranks need.
  bool packs_early = false;
  /// The actions up to the last start of an exchange that has no tag of its own.
  std::size_t ordered_actions = 0;

  /// Sets the fields from `early_actions` on.
  void classify(const Program& program, int rank, Device device, const TransportEntry& transport);
};

/// One call, as this rank has it.
struct Request {
  std::span<const Program> programs;
  int number = 0;
  Workers* workers = nullptr;
  Arena* arena = nullptr;
  Addresses addresses;
  /// Why this rank refuses it.
  std::exception_ptr refusal;
  bool timed = false;
};

/// Takes a call's actions as far as the other ranks allow. A vote on the call runs beside the early
/// stages, and all else follows it. After a stage has failed, it still goes through every exchange
/// and fence, so that no peer waits. A messenger that fails cannot go on, and breaks off the
/// channel.
class Execution final : StartedCall {
 public:
  Execution(Channel& channel, const DeviceChoice& device) : channel_(channel), device_(device) {}
  ~Execution() { abandon(); }

  /// Collective.
  void run(const Request& request);
  /// The same in parts. Only `finish` waits for other ranks. `start` throws this rank's refusal,
  /// and another's if it hears of that in time. Then the call is over. If it `waits`, it returns
  /// only after the vote, so that its first messages have left.
  void start(const Request& request, bool waits);
  /// Whether nothing is left to do.
  bool progress();
  void finish();
  /// Ends a started call without a word if another rank has refused it. That rank calls no
  /// `finish`, and may have told this one to do likewise.
  void drop_if_rejected();
  /// Between `start` and `finish`.
  bool under_way() const { return state_ != State::idle; }

 private:
  using Clock = std::chrono::steady_clock;
  enum class State { idle, queued, voting, working, comparing, done };
  /// How far a step goes: `start` leaves long work and all that follows a wait to later calls.
  enum class Reach { brief, full };

  void advance() noexcept override;
  bool has_passed() const override;
  void abandon() noexcept override;

  const Program& program() const { return request_.programs[request_.number]; }
  void move_to(State state) { state_.store(state, std::memory_order_release); }
  void begin(const Request& request);
  /// Whether the vote has ended the call, and no more messages are needed to say why.
  bool rejected() const;
  void step(Reach reach) noexcept;
  void cast_vote();
  bool count_vote();
  /// Whether the workspace may be written.
  bool acquire();
  void run_early_stages();
  bool take_actions(Reach reach);
  /// Returns false if the action has to wait, and is then called again.
  bool take(std::size_t index, Reach reach);
  bool pass_fence(Reach reach);
  void run_stage(int index);
  void advance_messages();
  void conclude();
  /// Keeps the first failure for `finish`.
  template <class Work>
  void attempt(Work&& work);

  Channel& channel_;
  DeviceChoice device_;
  Request request_;
  std::atomic<State> state_ = State::idle;
  /// The next action, and the end of those whose stages have run early.
  std::size_t next_ = 0;
  std::size_t ahead_ = 0;
  bool acquired_ = false;
  bool accepted_ = false;
  bool compares_ = false;
  bool waiting_ = false;
  Clock::time_point since_;
  Reduction vote_;
  Barrier fence_;
  std::exception_ptr failure_;
  std::exception_ptr breakage_;
};

}  // namespace weft::detail
