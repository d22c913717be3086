#pragma once

#include <memory>
#include <span>

#include "comm/channel.hpp"

namespace weft::detail {

struct CounterWindow;

/// An integer on each rank that the others can add to, in an MPI window. Freeing a window blocks,
/// so one that is dropped serves the next counter on the same ranks, or waits for `MPI_Finalize`.
class Counter {
 public:
  /// Collective.
  explicit Counter(Channel& channel);

  /// Returns once all of them have been counted. Like `take`, it allocates nothing.
  void add_one_to(std::span<const int> ranks);
  /// This rank's count, which starts again from 0.
  int take();

 private:
  std::shared_ptr<CounterWindow> window_;
  int rank_;
};

}  // namespace weft::detail
