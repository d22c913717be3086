#include "cpu/fft/radices.hpp"

#include <limits>
#include <map>

namespace weft::detail::cpu {
namespace {

/// The instructions for ten legs of a butterfly without twiddles, by radix.
constexpr std::array<int, max_radix + 1> butterfly_cost{0,   0,   110, 130, 105, 134, 125,
                                                        147, 136, 162, 159, 217, 157, 245};
constexpr int twiddle_cost = 60;
/// An end that cannot work straight on memory needs a pass of its own.
constexpr int pass_cost = 100;

/// The cheapest levels for each length, after some first level.
class Search {
 public:
  struct Choice {
    int radix = 0;
    int cost = std::numeric_limits<int>::max();
  };

  explicit Search(const Kernels& kernels) : kernels_(kernels) {}

  Choice best(Index length, bool first) {
    if (length == 1) return {1, 0};
    if (const auto known = later_.find(length); !first && known != later_.end()) {
      return known->second;
    }
    Choice choice;
    for (int radix = max_radix; radix >= 2; --radix) {
      const RadixKernels& kernels = kernels_.radix[radix];
      if (length % radix != 0 || kernels.in_place == nullptr) continue;
      const Index rest = length / radix;
      int cost = butterfly_cost[radix] + best(rest, false).cost;
      if (needs_twiddles(radix, rest)) cost += twiddle_cost * (radix - 1) / radix;
      if ((first || rest == 1) && kernels.to_rows == nullptr) cost += pass_cost;
      if (cost < choice.cost) choice = {radix, cost};
    }
    if (!first) later_[length] = choice;
    return choice;
  }

 private:
  const Kernels& kernels_;
  std::map<Index, Choice> later_;
};

}  // namespace

std::vector<int> choose_radices(Index length, const Kernels& kernels) {
  Search search(kernels);
  std::vector<int> radices;
  for (; length > 1; length /= radices.back()) {
    radices.push_back(search.best(length, radices.empty()).radix);
  }
  return radices;
}

Index convolution_length(Index length, const Kernels& kernels) {
  Search search(kernels);
  Index best = 0;
  Index best_cost = std::numeric_limits<Index>::max();
  for (Index candidate : {1, 3, 5, 9, 15, 25, 27, 45}) {
    while (candidate < 2 * length - 1) candidate *= 2;
    const Index cost = candidate * (search.best(candidate, false).cost + pass_cost);
    if (cost < best_cost) {
      best = candidate;
      best_cost = cost;
    }
  }
  return best;
}

}  // namespace weft::detail::cpu
