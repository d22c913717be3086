#include "gpu/shapes/radices.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"

namespace weft::detail {
namespace {

struct FactoringSearch {
  Index length;
  Index most_values;
  Index wanted_threads;
  std::vector<Index> radices{};
  std::optional<Factoring> best{};
  double best_cost = 0;

  void rate(Index threads) {
    Factoring factoring{radices, threads};
    double cost = threads < wanted_threads ? 0.3 : 0;
    for (const Index radix : radices) {
      const Index values = ceil_div(length / radix, threads) * radix;
      factoring.values = std::max(factoring.values, values);
      cost += 1 + static_cast<double>(values * threads) / static_cast<double>(length);
    }
    if (factoring.values > most_values) return;
    // Among equals: more loads under way in each thread, then radices of like size.
    cost += 0.1 * static_cast<double>(threads) / static_cast<double>(length) +
            1e-5 * static_cast<double>(radices.front());
    if (best && cost >= best_cost) return;
    best = factoring;
    best_cost = cost;
  }

  void extend(Index rest, Index largest) {
    if (rest == 1) {
      for (const Index radix : radices) {
        for (Index rounds = 1; rounds <= 4; ++rounds) rate(ceil_div(length / radix, rounds));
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

}  // namespace

std::optional<Factoring> choose_factoring(Index length, Index values, Index wanted_threads) {
  if (length == 1) return Factoring{{1}};
  if (!is_smooth(length)) return std::nullopt;
  for (const Index prime : {11, 13}) {
    if (length % prime == 0) values = std::max(values, prime);
  }
  FactoringSearch search{length, values + values / 8, wanted_threads};
  search.extend(length, values);
  return search.best;
}

}  // namespace weft::detail
