#pragma once

namespace weft::detail {

/// This thread's use of MPI, for a scope. It refuses what MPI's thread level forbids, on this rank
/// alone, since the others cannot be told without MPI. Turns of one thread may nest.
class Turn {
 public:
  /// A single rank sends no message, so any thread may serve it.
  explicit Turn(int ranks);
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn();

  /// Whether no other thread is known that might be calling MPI through Weft now or soon.
  static bool only_caller();

 private:
  bool exclusive_ = false;
};

}  // namespace weft::detail
