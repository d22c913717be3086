#pragma once

#include <limits>
#include <numeric>
#include <vector>

#include "cpu/kernels.hpp"

// Chooses how to factor a length. A cost is roughly the instructions for one vector of complex
// elements.

namespace weft::detail::cpu {

inline constexpr double impossible = std::numeric_limits<double>::infinity();

/// A level whose radix is coprime to the length of the later ones needs none, by Good's mapping.
inline bool needs_twiddles(int radix, Index rest) { return std::gcd<Index>(radix, rest) > 1; }

/// The product of the prime factors that have no codelet.
Index rough_part(Index length);

/// The least prime that divides a rough length just once and suits an `OddLevel`. It is 1 if
/// there is none, or if Rader's algorithm takes the whole length.
int small_prime_factor(Index length);

/// Whether Rader's algorithm takes this rough length: a prime that follows a smooth number.
bool suits_rader(Index length);

/// How to transform a line without gaps, with all lanes working on it.
struct LineFactoring {
  enum class Method { in_line, four_step, bluestein };

  Method method = Method::bluestein;
  /// The rows of the line as a matrix, or the points of Bluestein's convolution.
  Index size = 0;
  double cost = impossible;
};

/// A cyclic convolution, as a matrix whose rows fit a cache.
struct ConvolutionShape {
  Index rows = 1;
  Index columns = 0;
  double cost = impossible;

  Index points() const { return rows * columns; }
};

/// The radix of a real `OddLevel`, or 1 for none, and the cost for each real.
struct RealFactoring {
  int radix = 1;
  double cost = impossible;
};

class Factoring {
 public:
  explicit Factoring(const Kernels& kernels) : kernels_(kernels) {}

  /// The cheapest radices for all but the rough part, from the first level to the last.
  /// With `scaled`, the first must be able to take twiddles. Only a prime may exceed `largest`.
  std::vector<int> radices(Index length, bool scaled, int largest);
  /// A cheap length for Bluestein's convolution with a line in each lane.
  Index lane_convolution(Index length);
  /// With a line in each lane. It is impossible if a group would fit no cache.
  double lane_cost(Index length);
  /// `terms` is its inputs plus its outputs, if some of those do not count.
  LineFactoring line(Index length, Index terms = 0);
  /// The same with a transposition in the middle, which threads can share.
  LineFactoring four_step(Index length);
  /// With each of two lines in half of the lanes.
  double line_pair_cost(Index length);
  /// Of at least that many points.
  ConvolutionShape convolution(Index least);
  /// For an odd number of reals.
  RealFactoring real_lanes(Index length);
  RealFactoring real_line(Index length);

  /// Of moving a vector between lines without gaps and lanes.
  double transfer_cost() const;

 private:
  struct Choice {
    int radix;
    double cost;
  };

  Choice best_level(Index length, int largest = max_radix);
  Choice search_level(Index length, int largest_here, int largest);
  double level_cost(int radix, Index rest) const;
  double rough_cost(Index length);
  double waste(Index lines) const;
  double in_line_cost(Index length, int columns);
  LineFactoring matrix(Index length);
  LineFactoring search_four_step(Index length);
  double count_lane_cost(Index length);

  const Kernels& kernels_;
};

}  // namespace weft::detail::cpu
