#pragma once

#include <cstddef>
#include <string>

#include "schedule/addresses.hpp"

namespace weft::detail {

struct RunnerSettings {
  int threads = 1;
  /// Selects among an engine's kernel shapes. 0 is its best guess, and any value is valid.
  int variant = 0;
  /// The engine was asked for by name, so it may not hand a transform that it can do to another.
  bool named = false;
};

/// One stage, ready to run on one device. It keeps no reference to the `Stage`.
class Runner {
 public:
  virtual ~Runner() = default;

  /// Allocates nothing. On the host it returns with its stores visible to other processes, and
  /// passes on what a callback threw. On a GPU it only queues work on the stream.
  virtual void run(const Addresses& addresses) = 0;

  virtual std::size_t scratch_bytes() const = 0;
  /// How often it reads and writes the stage's data in main memory.
  virtual int sweeps() const { return 1; }
  /// For the report: the kernels, their tiles, and the reason for any extra sweep.
  virtual std::string describe() const = 0;
};

}  // namespace weft::detail
