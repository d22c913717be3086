#pragma once

#include <optional>
#include <vector>

#include "base/arithmetic.hpp"

namespace weft::detail {

/// How the threads of one line share an FFT.
struct Factoring {
  /// One for each pass, descending.
  std::vector<Index> radices;
  Index threads = 1;
  /// The complex values that a thread holds.
  Index values = 1;
};

/// The factoring with the least work, counting idle threads, in which a thread holds about
/// `values` at most. It tries to give a line `wanted_threads` or more.
std::optional<Factoring> choose_factoring(Index length, Index values, Index wanted_threads);

}  // namespace weft::detail
