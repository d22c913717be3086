#include "schedule/factorisations.hpp"

#include <algorithm>

namespace weft::detail {
namespace {

/// Ascending.
std::vector<Index> divisors_of(Index value) {
  std::vector<Index> divisors;
  for (Index small = 1; small * small <= value; ++small) {
    if (value % small != 0) continue;
    divisors.push_back(small);
    if (small * small != value) divisors.push_back(value / small);
  }
  std::sort(divisors.begin(), divisors.end());
  return divisors;
}

/// Ordered products of `count` factors above 1, the squarer first.
std::vector<Indices> products_of(Index value, int count) {
  if (count == 1) return {{value}};
  std::vector<Indices> products;
  for (const Index divisor : divisors_of(value)) {
    if (divisor == 1 || divisor == value) continue;
    for (Indices& rest : products_of(value / divisor, count - 1)) {
      rest.push_back(divisor);
      products.push_back(rest);
    }
  }
  std::stable_sort(products.begin(), products.end(), [](const Indices& a, const Indices& b) {
    return *std::max_element(a.begin(), a.end()) < *std::max_element(b.begin(), b.end());
  });
  return products;
}

}  // namespace

std::vector<Indices> factorisations(Index ranks, int places, int most) {
  std::vector<Indices> result;
  for (int count = 1; count <= std::min({places, most, 3}); ++count) {
    const std::vector<Indices> products = products_of(ranks, count);
    for (int gap = 1; gap <= (count == 2 ? places - 1 : 1); ++gap) {
      for (int first = 0; first + (count - 1) * gap < places; ++first) {
        for (const Indices& product : products) {
          Indices& grid = result.emplace_back(Indices::filled(first + (count - 1) * gap + 1, 1));
          for (int factor = 0; factor < count; ++factor)
            grid[first + factor * gap] = product[factor];
        }
      }
    }
  }
  return result;
}

}  // namespace weft::detail
