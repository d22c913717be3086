#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "base/arithmetic.hpp"
#include "weft/element.hpp"

namespace weft::detail {

/// How the threads of one line share an FFT.
struct Factoring {
  /// One for each pass.
  std::vector<Index> radices;
  Index threads = 1;
  /// The complex values that a thread holds.
  Index values = 1;
  /// Per point: 2 for each pass, and more for idle threads.
  double work = 0;
  /// In the last pass, a thread has each butterfly together with its mirror image.
  bool mirrored = false;
};

/// The factoring with the least work in which a thread holds about `values` at most, or the largest
/// prime factor. It tries to give a line `wanted_threads` or more.
std::optional<Factoring> choose_factoring(Index length, Index values, Index wanted_threads,
                                          bool mirrored = false);

/// Whether the butterfly of each prime factor fits in a thread's registers.
bool has_butterflies(Index length, ElementType precision);

/// The first inputs of an FFT, beyond which all are zero, and the first results, which are needed.
struct UsedPoints {
  Index inputs = 1;
  Index outputs = 1;

  Index length() const { return std::max(inputs, outputs); }
};

/// The lengths without a prime factor above 7 at which a convolution with a chirp gives such an
/// FFT, up to the first power of two.
std::vector<Index> chirp_lengths(UsedPoints used);

/// The points of the passes by which a tile does such an FFT: its length, or the best of its
/// `chirp_lengths`.
Index tile_points(UsedPoints used, ElementType precision);

}  // namespace weft::detail
