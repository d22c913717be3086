#include "gpu/shapes/radices.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "base/arithmetic.hpp"

namespace weft::detail {
namespace {

struct FactoringSearch {
  Index length;
  Index most_values;
  Index wanted_threads;
  bool mirrored;
  std::vector<Index> radices{};
  std::optional<Factoring> best{};
  double best_cost = 0;

  /// The butterflies of a pass that stay together.
  Index together(const std::vector<Index>& order, const Index& radix) const {
    return mirrored && &radix == &order.back() && radix < length ? 2 : 1;
  }

  void rate(const std::vector<Index>& order, Index threads) {
    Index most = 1;
    double work = 0;
    for (const Index& radix : order) {
      const Index set = radix * together(order, radix);
      const Index values = ceil_div(length, set * threads) * set;
      most = std::max(most, values);
      work += 1 + static_cast<double>(values * threads) / static_cast<double>(length);
    }
    if (most > most_values) return;
    // Among equals: more loads under way in each thread, then radices of like size.
    const double cost = work + (threads < wanted_threads ? 0.3 : 0) +
                        0.1 * static_cast<double>(threads) / static_cast<double>(length) +
                        1e-5 * static_cast<double>(radices.front()) -
                        1e-6 * static_cast<double>(mirrored ? order.back() : 0);
    if (best && cost >= best_cost) return;
    best = {order, threads, most, work, mirrored};
    best_cost = cost;
  }

  void rate(const std::vector<Index>& order) {
    for (const Index& radix : order) {
      for (Index rounds = 1; rounds <= 4; ++rounds)
        rate(order, ceil_div(length, radix * together(order, radix) * rounds));
    }
  }

  void extend(Index rest, Index largest) {
    if (rest == 1) {
      rate(radices);
      for (Index last = 0; mirrored && last + 1 < std::ssize(radices); ++last) {
        std::vector<Index> order = radices;
        std::rotate(order.begin() + last, order.begin() + last + 1, order.end());
        rate(order);
      }
      return;
    }
    if (best && 2.0 * static_cast<double>(radices.size() + 1) > best_cost) return;
    for (Index radix = std::min(largest, rest); radix >= 2; --radix) {
      if (rest % radix != 0) continue;
      radices.push_back(radix);
      extend(rest / radix, radix);
      radices.pop_back();
    }
  }
};

/// What is left of `length` without its prime factors up to `limit`.
Index without_factors(Index length, Index limit) {
  for (Index factor = 2; factor <= limit && length > 1; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length;
}

/// Roughly, for an FFT of a length without a prime factor above 7.
double instructions(Index length, Index values) {
  const auto factoring = choose_factoring(length, values, 1);
  if (!factoring) return std::numeric_limits<double>::infinity();
  const auto passes = static_cast<double>(factoring->radices.size());
  double per_point = 7 * passes;
  for (const auto& [prime, cost] : {std::pair(2, 2.7), {3, 5.3}, {5, 8.4}, {7, 11.0}}) {
    for (Index rest = length; rest % prime == 0; rest /= prime) per_point += cost;
  }
  const Index threads = factoring->threads;
  const double lanes = static_cast<double>(threads > 32 ? round_up(threads, 32) : threads) /
                       static_cast<double>(threads);
  return static_cast<double>(length) * per_point * lanes * (factoring->work / passes - 1);
}

}  // namespace

std::optional<Factoring> choose_factoring(Index length, Index values, Index wanted_threads,
                                          bool mirrored) {
  if (length == 1) return Factoring{{1}};
  while (without_factors(length, values) > 1) ++values;
  FactoringSearch search{length, values + values / 8, wanted_threads, mirrored};
  search.extend(length, values);
  return search.best;
}

bool has_butterflies(Index length, ElementType precision) {
  return without_factors(length, precision == ElementType::float32 ? 61 : 47) == 1;
}

std::vector<Index> chirp_lengths(UsedPoints used) {
  // The chirp is even, so two ends of the same length may share a point.
  const Index least = used.inputs + used.outputs - (used.inputs == used.outputs ? 2 : 1);
  const auto most = static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(least)));
  std::vector<Index> lengths{1};
  for (const Index prime : {2, 3, 5, 7}) {
    for (std::size_t next = 0; next < lengths.size(); ++next) {
      if (lengths[next] <= most / prime) lengths.push_back(lengths[next] * prime);
    }
  }
  std::erase_if(lengths, [&](Index points) { return points < least; });
  return lengths;
}

Index tile_points(UsedPoints used, ElementType precision) {
  if (has_butterflies(used.length(), precision)) return used.length();
  return std::ranges::min(chirp_lengths(used), {}, [](Index points) {
    return std::min(instructions(points, 16), instructions(points, 24));
  });
}

}  // namespace weft::detail
