#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <vector>

#include "weft/indices.hpp"

namespace weft::detail {

/// A sum of doubles that is the same in any order. It cuts each term into digits of 32 bits at
/// fixed places, and keeps integer sums of the four places from the highest that it has met.
struct OrderlessSum {
  static constexpr int places = 4;
  enum Special { plus_infinity, minus_infinity, not_a_number };

  /// The place of `digits[0]`, which counts from that of 2^-1074.
  Index top = 0;
  std::array<Index, places> digits{};
  /// Whether a term was infinite or NaN.
  std::array<bool, 3> special{};

  void add(double term) {
    const auto bits = std::bit_cast<std::uint64_t>(term);
    const auto exponent = static_cast<int>(bits >> 52 & 0x7ff);
    std::uint64_t mantissa = bits << 12 >> 12;
    if (exponent == 0x7ff) {
      special[mantissa != 0 ? not_a_number : term > 0 ? plus_infinity : minus_infinity] = true;
      return;
    }
    if (exponent > 0) mantissa |= std::uint64_t{1} << 52;
    const int position = exponent > 0 ? exponent - 1 : 0;
    const Index highest = position / 32 + 2;
    if (highest > top) raise(highest);
    const __uint128_t shifted = __uint128_t{mantissa} << position % 32;
    for (Index digit = 0, place = top - highest; digit < 3 && place < places; ++digit, ++place) {
      const Index value = static_cast<std::uint32_t>(shifted >> (64 - 32 * digit));
      digits[place] += term < 0 ? -value : value;
    }
  }

  void add(OrderlessSum other);
  /// Drops the places that a higher `top` leaves no room for.
  void raise(Index higher);
  double value() const;
};

/// Where the threads of a stage add up the sums of `SumShells`.
class ShellTally {
 public:
  /// Neighbouring elements often share a shell, so each of this many adds to a place of its own.
  static constexpr int lanes = 8;

  /// What one thread uses at a time.
  struct alignas(64) Share {
    std::atomic_flag taken;
    std::vector<OrderlessSum> sums;
    /// `lanes` values for each shell of each product. They are zero between uses.
    std::vector<double> partial;
  };

  ShellTally(int threads, Index sums, Index partial_sums);

  Share& take();
  static void give_back(Share& share) { share.taken.clear(std::memory_order_release); }

  /// Adds the sums of all threads to `total`, and sets them to zero.
  void move_to(std::vector<OrderlessSum>& total);

 private:
  std::vector<Share> shares_;
};

}  // namespace weft::detail
