#include "comm/started_call.hpp"

#include <mutex>
#include <utility>

#include "base/fail.hpp"
#include "comm/calls.hpp"
#include "comm/handles.hpp"

namespace weft::detail {

struct StartedCall::Line {
  std::recursive_mutex mutex;
  StartedCall* first = nullptr;
  bool advancing = false;

  /// Returns false if it is doing so already.
  bool advance() {
    const std::lock_guard lock(mutex);
    if (std::exchange(advancing, true)) return false;
    for (StartedCall* call = first; call != nullptr; call = call->next_) call->advance();
    advancing = false;
    return true;
  }

  bool passed_before(const StartedCall* end) {
    const std::lock_guard lock(mutex);
    const StartedCall* call = first;
    while (call != end && call->has_passed()) call = call->next_;
    return call == end;
  }
};

thread_local std::shared_ptr<StartedCall::Line> StartedCall::own_line;

void StartedCall::advance_all() {
  if (own_line) own_line->advance();
}

void StartedCall::let_all_pass() {
  if (own_line) poll_until([] { return own_line->passed_before(nullptr) || !own_line->advance(); });
}

void StartedCall::line_up() {
  if (!own_line) {
    auto line = std::make_shared<Line>();
    at_finalize([weak = std::weak_ptr(line)] {
      const std::shared_ptr<Line> left = weak.lock();
      while (left && left->first != nullptr) left->first->abandon();
    });
    own_line = std::move(line);
  }
  line_ = own_line;
  const std::lock_guard lock(line_->mutex);
  StartedCall** link = &line_->first;
  while (*link != nullptr) link = &(*link)->next_;
  *link = this;
}

void StartedCall::leave_line() {
  const std::shared_ptr<Line> line = std::move(line_);
  if (!line) return;
  const std::lock_guard lock(line->mutex);
  StartedCall** link = &line->first;
  while (*link != this) link = &(*link)->next_;
  *link = std::exchange(next_, nullptr);
}

bool StartedCall::has_turn() const { return !line_ || line_->passed_before(this); }

void StartedCall::advance_line() {
  if (!line_->advance()) refuse("a callback cannot advance or finish a call that was started");
}

}  // namespace weft::detail
