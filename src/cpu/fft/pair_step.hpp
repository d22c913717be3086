#pragma once

#include <vector>

#include "cpu/memory/reals.hpp"

namespace weft::detail::cpu {

/// One call of a `PairKernel`.
struct PairStep {
  PairStep(PairKernel kernel, const Kernels& kernels)
      : kernel(kernel), constants(kernels.precision) {}

  template <class Constant>
  void add(Cell first, Cell second, Constant constant) {
    pairs.push_back({first, second});
    constants.push_back(constant);
  }

  void run(const Tile& tile) const {
    if (!pairs.empty()) kernel(tile, pairs.data(), std::ssize(pairs), constants.data());
  }

  PairKernel kernel;
  std::vector<CellPair> pairs;
  Reals constants;
};

}  // namespace weft::detail::cpu
