#include "comm/turn.hpp"

#include <unistd.h>

#include <atomic>

#include "base/fail.hpp"
#include "comm/handles.hpp"

namespace weft::detail {
namespace {

std::atomic<bool> some_thread_has_turn = false;
thread_local bool this_thread_has_turn = false;

/// Counts the living threads that have called, where they may do so at once.
struct Caller {
  Caller() { ++count; }
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;
  ~Caller() { --count; }

  static inline std::atomic<int> count = 0;
};

int thread_level() {
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  return level;
}

/// The first thread of a process always counts, because simulators run all ranks on it.
bool on_main_thread() {
  int main = 0;
  MPI_Is_thread_main(&main);
  return main != 0 || gettid() == getpid();
}

}  // namespace

Turn::Turn(int ranks) {
  if (ranks == 1) return;
  if (handles_are_gone()) refuse("MPI has been finalised");
  static const int level = thread_level();
  if (level < MPI_THREAD_SERIALIZED) {
    thread_local const bool main = on_main_thread();
    if (main) return;
    refuse("only the thread that started MPI may call it; ask MPI_Init_thread for ",
           "MPI_THREAD_SERIALIZED, or for MPI_THREAD_MULTIPLE if threads call at once");
  }
  if (level == MPI_THREAD_MULTIPLE) {
    thread_local const Caller caller;
    return;
  }
  if (this_thread_has_turn) return;
  if (some_thread_has_turn.exchange(true)) {
    refuse("two threads call Weft at once; ask MPI_Init_thread for MPI_THREAD_MULTIPLE");
  }
  this_thread_has_turn = exclusive_ = true;
}

bool Turn::only_caller() { return Caller::count <= 1; }

Turn::~Turn() {
  if (exclusive_) some_thread_has_turn = this_thread_has_turn = false;
}

}  // namespace weft::detail
