#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "program/stage.hpp"

namespace weft::detail {

/// Where the spaces lie during one call. The lists are host arrays that live until it returns.
struct Addresses {
  std::byte* input = nullptr;
  std::byte* output = nullptr;
  std::span<std::byte* const> input_arrays;
  std::span<std::byte* const> output_arrays;
  /// The ranks whose workspace this one can address, itself included, ascending, and their bases.
  std::span<const int> ranks;
  std::span<std::byte* const> workspaces;
  /// At least the runner's `scratch_bytes()`, on its device, aligned to 256 bytes. Stages share it.
  std::byte* scratch = nullptr;
  Stream stream = nullptr;
  /// If not null, takes the place of every callback's own.
  void* user_data = nullptr;
  /// What the slots of the formulas hold.
  std::span<const Variable> variables;

  /// The element at the lower corner of `piece`, but at index `batch` of axis 0.
  std::byte* locate(const Piece& piece, Index batch, std::size_t element_bytes) const;
  std::byte* locate(const Piece& piece) const { return locate(piece, piece.box.lower[0], 0); }
};

/// Slow tasks that may run side by side, on any thread.
using Preparations = std::vector<std::function<void()>>;

struct RunnerSettings {
  int threads = 1;
  /// Selects among an engine's kernel shapes. 0 is its best guess, and any value is valid.
  int variant = 0;
  /// The ranks that share this one's last cache, itself included.
  int node_ranks = 1;
  /// Whether the caller's input and output are one array in every call.
  bool in_place = false;
};

/// What the runner of a stage would give as `scratch_bytes()` and `table_bytes()`.
struct StageMemory {
  std::size_t scratch = 0;
  std::size_t tables = 0;
};

/// One stage, ready to run on one device. It keeps no reference to the `Stage`.
class Runner {
 public:
  virtual ~Runner() = default;

  /// Allocates nothing. On the host it returns with its stores visible to other processes, and
  /// passes on what a callback threw. On a GPU it only queues work on the stream.
  virtual void run(const Addresses& addresses) = 0;
  /// Adds what the first `run` would otherwise do one after the other, such as compiling.
  virtual void list_preparations(Preparations& /*preparations*/) const {}

  virtual std::size_t scratch_bytes() const = 0;
  /// The memory that it holds itself, such as tables of twiddles.
  virtual std::size_t table_bytes() const { return 0; }
  /// How often it reads and writes the stage's data in main memory.
  virtual int sweeps() const { return 1; }
  /// For the report: the kernels, their tiles, and the reason for any extra sweep.
  virtual std::string describe() const = 0;
};

}  // namespace weft::detail
