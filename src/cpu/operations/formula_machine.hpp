#pragma once

#include <vector>

#include "cpu/operations/sheet.hpp"

// A formula runs as a list of instructions, each of which is one SIMD loop over a chunk of a sheet.
// A register holds one real value for each point of the chunk. An instruction is skipped while
// nothing that it depends on has changed.

namespace weft::detail::cpu {

struct Instruction {
  /// Beside one bit for each axis.
  static constexpr unsigned on_every_point = 1U << 31;

  /// Its operands are registers.
  Node node;
  unsigned depends = 0;
  int target = 0;
  /// If not negative, it also reads the imaginary part, into this register.
  int second_target = -1;
  /// If not negative, this term of a sum or difference is the product of the first two operands,
  /// and the third is the other term.
  int product = -1;
};

/// Where a machine adds what it would store: see `SumShells` and `ShellTally`.
struct ShellSink {
  double* partial;
  Index shells;
  /// The shells that were added to.
  Index lowest = shells;
  Index highest = -1;
};

struct FormulaMachine {
  /// `rank_corner` is where the arrays of the formula start.
  FormulaMachine(const Evaluate& evaluate, const Indices& rank_corner);

  void run(const Sheet& sheet, ShellSink* sink = nullptr) const;
  Index work_bytes() const { return registers * register_bytes; }

  Evaluate formula;
  Indices corner;
  std::vector<Instruction> instructions;
  /// One for each field or array that it reads.
  std::vector<Node> reads;
  std::vector<int> results;
  int registers = 0;
  /// The points of a chunk. A register has room for one more vector.
  Index chunk = 0;
  Index register_bytes = 0;
};

}  // namespace weft::detail::cpu
