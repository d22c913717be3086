#include "program/shell_tally.hpp"

#include <cmath>
#include <limits>
#include <utility>

namespace weft::detail {

void OrderlessSum::add(OrderlessSum other) {
  raise(other.top);
  other.raise(top);
  for (int place = 0; place < places; ++place) digits[place] += other.digits[place];
  for (std::size_t kind = 0; kind < special.size(); ++kind) special[kind] |= other.special[kind];
}

void OrderlessSum::raise(Index higher) {
  if (higher <= top) return;
  const Index steps = higher - std::exchange(top, higher);
  for (Index place = places - 1; place >= 0; --place) {
    digits[place] = place >= steps ? digits[place - steps] : 0;
  }
}

double OrderlessSum::value() const {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (special[not_a_number]) return std::numeric_limits<double>::quiet_NaN();
  if (special[plus_infinity]) return special[minus_infinity] ? infinity - infinity : infinity;
  if (special[minus_infinity]) return -infinity;
  long double sum = 0;
  for (const Index digit : digits) sum = sum * 0x1p32L + static_cast<long double>(digit);
  return static_cast<double>(std::ldexp(sum, static_cast<int>(32 * (top - places + 1) - 1074)));
}

ShellTally::ShellTally(int threads, Index sums, Index partial_sums) : shares_(threads) {
  for (Share& share : shares_) {
    share.sums.resize(sums);
    share.partial.resize(partial_sums * lanes);
  }
}

ShellTally::Share& ShellTally::take() {
  // A thread keeps to one share, which then stays in its cache.
  thread_local std::size_t latest = 0;
  for (;; ++latest) {
    Share& share = shares_[latest %= shares_.size()];
    if (!share.taken.test_and_set(std::memory_order_acquire)) return share;
  }
}

void ShellTally::move_to(std::vector<OrderlessSum>& total) {
  for (Share& share : shares_) {
    for (std::size_t number = 0; number < total.size(); ++number) {
      total[number].add(std::exchange(share.sums[number], {}));
    }
  }
}

}  // namespace weft::detail
