#include "cpu/radices.hpp"

#include <algorithm>
#include <limits>

namespace weft::detail::cpu {
namespace {

/// The time of one level, per element, by radix.
constexpr std::array<int, max_radix + 1> level_cost{0,  0,  12, 12, 10, 12, 13,
                                                    17, 14, 17, 17, 24, 17, 27};

struct Factors {
  std::vector<int> radices;
  int cost = std::numeric_limits<int>::max();
};

/// Tries every descending list that continues `chosen`.
void search(Index rest, int largest, const Kernels& kernels, Factors& chosen, Factors& best) {
  if (chosen.cost >= best.cost) return;
  if (rest == 1) best = chosen;
  for (int radix = largest; radix >= 2; --radix) {
    if (rest % radix != 0 || kernels.radix[radix].in_place == nullptr) continue;
    chosen.radices.push_back(radix);
    chosen.cost += level_cost[radix];
    search(rest / radix, radix, kernels, chosen, best);
    chosen.cost -= level_cost[radix];
    chosen.radices.pop_back();
  }
}

Factors cheapest(Index length, const Kernels& kernels) {
  Factors chosen{.cost = 0};
  Factors best;
  search(length, max_radix, kernels, chosen, best);
  return best;
}

}  // namespace

std::vector<int> choose_radices(Index length, const Kernels& kernels) {
  std::vector<int> radices = cheapest(length, kernels).radices;
  // The two ends can work straight on memory, and the last level has no twiddles to apply.
  const auto fused = [&](int radix) { return kernels.radix[radix].to_rows != nullptr; };
  std::stable_partition(radices.begin(), radices.end(), fused);
  if (!radices.empty()) std::rotate(radices.begin(), radices.begin() + 1, radices.end());
  return radices;
}

Index convolution_length(Index length, const Kernels& kernels) {
  Index best = 0;
  Index best_cost = std::numeric_limits<Index>::max();
  for (Index candidate : {1, 3, 5, 9, 15, 25, 27, 45}) {
    while (candidate < 2 * length - 1) candidate *= 2;
    const Index cost = candidate * (cheapest(candidate, kernels).cost + level_cost[4]);
    if (cost < best_cost) {
      best = candidate;
      best_cost = cost;
    }
  }
  return best;
}

}  // namespace weft::detail::cpu
