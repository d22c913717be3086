#pragma once

#include <memory>

namespace weft::detail {

/// A call between its start and its finish. Ranks may finish such calls in any order, so a thread
/// that waits for anything keeps all of its own moving. They also line up: each takes its steps
/// that must come in one order on all ranks only after those of the earlier calls.
class StartedCall {
 public:
  StartedCall(const StartedCall&) = delete;
  StartedCall& operator=(const StartedCall&) = delete;

  /// Advances the calls that this thread has started.
  static void advance_all();
  /// Returns when they are all past their ordered steps.
  static void let_all_pass();

 protected:
  StartedCall() = default;
  ~StartedCall() = default;

  /// Does what it can without waiting.
  virtual void advance() noexcept = 0;
  /// Whether it is past its ordered steps.
  virtual bool has_passed() const = 0;
  /// Ends it without the caller's arrays. `MPI_Finalize` does so for its thread's calls.
  virtual void abandon() noexcept = 0;

  /// Joins this thread's line, which any thread may then advance or leave.
  void line_up();
  void leave_line();
  bool in_line() const { return line_ != nullptr; }
  /// Whether all calls before it have passed.
  bool has_turn() const;
  /// Refuses if the line is being advanced further up the stack, as from a callback.
  void advance_line();

 private:
  struct Line;
  static thread_local std::shared_ptr<Line> own_line;

  std::shared_ptr<Line> line_;
  StartedCall* next_ = nullptr;
};

}  // namespace weft::detail
