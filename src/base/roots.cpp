#include "base/roots.hpp"

#include <bit>
#include <cmath>
#include <numbers>

namespace weft::detail {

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
      shift_(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(period - 1)) / 2)) {
  const Index stride = Index{1} << shift_;
  for (Index step = 0; step < stride; ++step) fine_.emplace_back(unit_root(step, period) - 1.0L);
  for (Index step = 0; step < period; step += stride) coarse_.emplace_back(unit_root(step, period));
}

}  // namespace weft::detail
