#include "base/roots.hpp"

#include <bit>
#include <cmath>
#include <numbers>

namespace weft::detail {
namespace {

/// The roots at `count` multiples of `stride`, less `offset`. Most are products, whose errors stay
/// in the 11 or more bits that are then rounded away.
std::vector<std::complex<double>> powers(Index stride, Index count, Index period, int offset) {
  constexpr Index most_products = 16;
  std::vector<std::complex<double>> roots(count);
  const Root factor = unit_root(stride, period);
  Root root = 1;
  for (Index i = 0, turn = 0; i < count; ++i) {
    if (i > 0) {
      root =
          turn == 0 || i % most_products == 0 ? unit_root(i * stride, period) : times(root, factor);
    }
    roots[i] = std::complex<double>(root - static_cast<long double>(offset));
    // In quarters, which are exact.
    for (turn += 4 * stride; turn >= period;) turn -= period;
  }
  return roots;
}

}  // namespace

Root unit_root(Index step, Index period) {
  step = (step % period + period) % period;
  const Index quarters = (8 * step + period) / (2 * period);
  const long double angle = std::numbers::pi_v<long double> / 2 *
                            static_cast<long double>(4 * step - quarters * period) / period;
  const long double cosine = std::cos(angle);
  const long double sine = std::sin(angle);
  switch (quarters % 4) {
    case 0:
      return {cosine, -sine};
    case 1:
      return {-sine, -cosine};
    case 2:
      return {-cosine, sine};
    default:
      return {sine, cosine};
  }
}

RootTable::RootTable(Index period)
    : period_(period),
      shift_(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(period - 1)) / 2)),
      coarse_(powers(Index{1} << shift_, ((period - 1) >> shift_) + 1, period, 0)),
      fine_(powers(1, Index{1} << shift_, period, 1)) {}

}  // namespace weft::detail
