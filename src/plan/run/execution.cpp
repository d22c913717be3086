#include "plan/run/execution.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/fail.hpp"
#include "comm/calls.hpp"
#include "plan/run/preparations.hpp"
#include "program/progress_hook.hpp"
#include "weft/memory.hpp"

namespace weft::detail {
namespace {

/// Ranks that start a call together hear from each other within this time. Then their messages
/// leave in `start`, or all of them throw there.
constexpr std::chrono::microseconds grace{2000};
/// How long a call waits to hear whether the unfinished one before it was refused.
constexpr std::chrono::seconds patience{2};
/// What stages can write in a few milliseconds.
constexpr Index quick_bytes = Index{4} << 20;

/// The values of the vote on a call, of which all ranks learn the largest.
enum Ballot { refused, highest_program, lowest_program_negated, may_drop_out, ballot_size };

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

template <class Test>
bool writes_any(const Stage& stage, const Test& test) {
  return std::ranges::any_of(stage.destinations, test) ||
         std::ranges::any_of(stage.moves, test, &Move::to);
}

}  // namespace

void Workers::classify(const Program& program, int rank, Device device,
                       const TransportEntry& transport) {
  const auto in_workspace = [](const Piece& piece) { return piece.space == Space::workspace; };
  const auto foreign = [&](const Piece& piece) {
    return !in_workspace(piece) || piece.rank != rank;
  };
  const bool tagged = transport.network == Transport::p2p ||
                      transport.network == Transport::pipelined ||
                      transport.network == Transport::datatype;
  Index early_bytes = 0;
  packs_early = true;
  for (std::size_t index = 0; index < program.actions.size(); ++index) {
    const Action& action = program.actions[index];
    bool early = index == early_actions;
    if (action.type == Action::Type::run) {
      const Stage& stage = program.stages[action.index];
      early = early && !writes_any(stage, foreign) && !calls_back(stage);
      if (early) early_bytes += bytes_written(stage);
      if (!early && writes_any(stage, in_workspace)) packs_early = false;
    } else if (action.type == Action::Type::start) {
      if (!tagged && !messengers.empty()) ordered_actions = index + 1;
    } else {
      early = false;
    }
    if (early) ++early_actions;
  }
  starts_quickly = device == Device::gpu || early_bytes <= quick_bytes;
}

template <class Work>
void Execution::attempt(Work&& work) {
  std::exception_ptr failure = exception_of(work);
  if (!failure_) failure_ = std::move(failure);
}

void Execution::begin(const Request& request) {
  request_ = request;
  next_ = ahead_ = 0;
  acquired_ = accepted_ = compares_ = waiting_ = false;
  failure_ = breakage_ = nullptr;
  move_to(State::queued);
}

void Execution::run(const Request& request) {
  const bool alone = channel_.size() == 1;
  if (alone && request.refusal) channel_.object(request.refusal);
  if (!alone) let_all_pass();
  begin(request);
  poll_until([&] {
    step(Reach::full);
    return state_ == State::done;
  });
  conclude();
}

void Execution::start(const Request& request, bool waits) {
  if (request.refusal) {
    channel_.object(request.refusal);
    return run(request);
  }
  if (channel_.size() == 1) {
    begin(request);
    return step(Reach::full);
  }
  if (waits) {
    let_all_pass();
    poll_until([&] { return request.arena->vacant(); });
  }
  line_up();
  begin(request);
  if (waits || request.workers->starts_quickly) run_early_stages();
  const Clock::time_point deadline = Clock::now() + grace;
  do {
    step(Reach::brief);
  } while (state_ == State::voting && Clock::now() < deadline);
  if (waits) poll_until([&] { return state_ > State::voting || progress(); });
  if (rejected()) finish();
}

void Execution::drop_if_rejected() {
  if (!in_line()) return;
  const Clock::time_point deadline = Clock::now() + patience;
  poll_until([&] { return progress() || state_ > State::voting || Clock::now() > deadline; });
  if (rejected()) exception_of([&] { finish(); });
}

bool Execution::rejected() const {
  // A whole call that refuses has yet to say why.
  return state_ == State::done && !accepted_ && !breakage_ &&
         !(Channel::unanimous(vote_) && vote_.values()[refused] != 0);
}

bool Execution::progress() {
  if (in_line()) advance_line();
  return state_ == State::done;
}

void Execution::finish() {
  poll_until([&] { return progress(); });
  leave_line();
  conclude();
}

void Execution::abandon() noexcept {
  if (!in_line()) return;
  exception_of([&] {
    if (state_ != State::done) {
      attempt([] { refuse("the plan was destroyed between start and finish"); });
    }
    finish();
  });
  leave_line();
}

void Execution::advance() noexcept {
  if (state_ == State::done) return;
  attempt([&] {
    const DeviceScope scope(device_);
    step(Reach::full);
  });
}

bool Execution::has_passed() const {
  return state_ == State::working ? next_ >= request_.workers->ordered_actions
                                  : state_ > State::working;
}

void Execution::step(Reach reach) noexcept try {
  if (state_ == State::queued) {
    if (!has_turn()) return;
    cast_vote();
  }
  if (state_ == State::voting) {
    if (reach == Reach::full) run_early_stages();
    if (!count_vote()) return;
  }
  if (state_ == State::working) {
    if (!acquire() || !take_actions(reach)) return;
    attempt([&] { request_.arena->release(request_.addresses.stream); });
    const Index failed = failure_ ? 1 : 0;
    if (compares_) channel_.begin_maximum(vote_, {&failed, 1}, false);
    move_to(compares_ ? State::comparing : State::done);
  }
  if (state_ == State::comparing && vote_.test()) move_to(State::done);
} catch (...) {
  channel_.break_off();
  breakage_ = std::current_exception();
  move_to(State::done);
}

void Execution::cast_vote() {
  if (channel_.size() == 1) {
    accepted_ = true;
    return move_to(State::working);
  }
  const Workers& workers = *request_.workers;
  // A plan that is destroyed before its finish skips its stages, and the others must learn that.
  const bool packed = workers.packs_early && ahead_ == workers.early_actions;
  const std::array<Index, ballot_size> ballot{request_.refusal ? 1 : 0, request_.number,
                                              -request_.number, in_line() && !packed ? 1 : 0};
  channel_.begin_maximum(vote_, ballot, true);
  move_to(State::voting);
}

bool Execution::count_vote() {
  if (!vote_.test()) return false;
  const std::span<const Index> result = vote_.values();
  accepted_ = Channel::unanimous(vote_) && result[refused] == 0 &&
              result[highest_program] == -result[lowest_program_negated];
  compares_ = request_.workers->fallible || result[may_drop_out] != 0;
  move_to(accepted_ ? State::working : State::done);
  return true;
}

bool Execution::acquire() {
  if (acquired_) return true;
  if (!request_.arena->vacant()) return false;
  Stream stream = request_.addresses.stream;
  Preparations& preparations = request_.workers->preparations;
  if (!preparations.empty()) attempt([&] { do_side_by_side(preparations); });
  attempt([&] { request_.arena->acquire(stream); });
  if (request_.timed && device_.device == Device::gpu) attempt([&] { synchronize(stream); });
  return acquired_ = true;
}

void Execution::run_early_stages() {
  const std::size_t end = request_.workers->early_actions;
  if (request_.refusal || ahead_ == end || !acquire()) return;
  while (ahead_ < end) {
    if (program().actions[ahead_].type == Action::Type::run) take(ahead_, Reach::full);
    ++ahead_;
    // Once the ranks agree, messages should leave between the stages.
    if (state_ == State::voting && vote_.test()) return;
  }
}

bool Execution::take_actions(Reach reach) {
  for (; next_ < program().actions.size(); ++next_) {
    const bool ran = next_ < ahead_ && program().actions[next_].type == Action::Type::run;
    if (!ran && !take(next_, reach)) return false;
  }
  return true;
}

bool Execution::take(std::size_t index, Reach reach) {
  const Action& action = program().actions[index];
  Workers& workers = *request_.workers;
  if (request_.timed && !waiting_) since_ = Clock::now();
  if (action.type == Action::Type::run) {
    run_stage(action.index);
  } else if (action.type == Action::Type::fence) {
    waiting_ = !pass_fence(reach);
  } else if (!workers.messengers.empty()) {
    Messenger& messenger = *workers.messengers[action.index];
    const bool starts = action.type == Action::Type::start;
    if (starts) messenger.start(request_.addresses);
    waiting_ = !starts && (!messenger.progress() || reach == Reach::brief);
    if (!starts && !waiting_) messenger.finish(request_.addresses);
    workers.under_way[action.index] = starts || waiting_ ? 1 : 0;
  }
  if (waiting_ || !request_.timed) return !waiting_;
  if (device_.device == Device::gpu) attempt([&] { synchronize(request_.addresses.stream); });
  workers.milliseconds[index] =
      std::chrono::duration<double, std::milli>(Clock::now() - since_).count();
  return true;
}

bool Execution::pass_fence(Reach reach) {
  Stream stream = request_.addresses.stream;
  if (!waiting_) {
    attempt([&] { request_.arena->enter_fence(stream); });
    channel_.begin_barrier(fence_, channel_.node_ranks());
  }
  if (!fence_.test() || reach == Reach::brief) {
    advance_messages();
    return false;
  }
  attempt([&] { request_.arena->leave_fence(stream); });
  return true;
}

void Execution::run_stage(int index) {
  const auto between_tiles = [this] { advance_messages(); };
  attempt([&] {
    std::optional<ProgressHook> hook;
    if (!request_.workers->messengers.empty() || state_ == State::voting) {
      hook.emplace(between_tiles);
    }
    if (!failure_) request_.workers->runners[index]->run(request_.addresses);
  });
  advance_messages();
}

void Execution::advance_messages() {
  if (state_ == State::voting) vote_.test();
  Workers& workers = *request_.workers;
  for (std::size_t exchange = 0; exchange < workers.messengers.size(); ++exchange) {
    if (workers.under_way[exchange] != 0) workers.messengers[exchange]->progress();
  }
}

void Execution::conclude() {
  move_to(State::idle);
  const std::exception_ptr failure = std::exchange(failure_, nullptr);
  const std::exception_ptr refusal = std::exchange(request_.refusal, nullptr);
  if (breakage_) std::rethrow_exception(std::exchange(breakage_, nullptr));
  if (accepted_) {
    request_.arena->hand_back();
    if (!compares_) return throw_as_error(failure);
    if (channel_.result_of(vote_)[0] != 0) channel_.collectively([&] { throw_as_error(failure); });
    return;
  }
  // The next call must not meet an early stage that still runs.
  if (acquired_ && device_.device == Device::gpu) {
    exception_of([&] { synchronize(request_.addresses.stream); });
  }
  const std::span<const Index> result = channel_.result_of(vote_);
  if (result[refused] != 0) channel_.agree(refusal);
  refuse("the ranks disagree: some call ", request_.programs[-result[lowest_program_negated]].name,
         " and some ", request_.programs[result[highest_program]].name);
}

}  // namespace weft::detail
