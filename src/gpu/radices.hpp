#pragma once

#include <optional>
#include <vector>

#include "weft/indices.hpp"

namespace weft::detail {

inline constexpr Index largest_prime_radix = 13;

/// How the threads of one line share an FFT.
struct Factoring {
  /// One for each pass, descending.
  std::vector<Index> radices;
  Index threads = 1;
  /// The complex values that a thread holds.
  Index values = 1;
};

/// Whether a length has no prime factor above `largest_prime_radix`.
bool is_smooth(Index length);

/// The factoring with the least work, counting idle threads, in which a thread holds about
/// `values` at most. It tries to give a line `wanted_threads` or more.
std::optional<Factoring> choose_factoring(Index length, Index values, Index wanted_threads);

}  // namespace weft::detail
