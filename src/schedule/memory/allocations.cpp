#include "schedule/memory/allocations.hpp"

#include <algorithm>
#include <random>
#include <vector>

#include "base/arithmetic.hpp"

namespace weft::detail {
namespace {

constexpr Index allocation_alignment = 256;

/// Puts each allocation, in turn, at the lowest offset that is free.
Index first_fit(const std::vector<Allocation*>& order) {
  Index total = 0;
  for (std::size_t next = 0; next < order.size(); ++next) {
    Allocation& allocation = *order[next];
    allocation.offset = 0;
    for (std::size_t placed = 0; placed < next;) {
      const Allocation& other = *order[placed++];
      const Index other_end = other.offset + other.bytes;
      if (other.first <= allocation.last && allocation.first <= other.last &&
          allocation.offset < other_end &&
          other.offset < checked_sum(allocation.offset, allocation.bytes)) {
        allocation.offset = round_up(other_end, allocation_alignment);
        placed = 0;
      }
    }
    total = std::max(total, checked_sum(allocation.offset, allocation.bytes));
  }
  return total;
}

Index most_in_use(std::span<const Allocation> allocations) {
  Index most = 0;
  for (const Allocation& starting : allocations) {
    Index bytes = 0;
    for (const Allocation& allocation : allocations) {
      if (allocation.first > starting.first || allocation.last < starting.first) continue;
      bytes = checked_sum(bytes, round_up(allocation.bytes, allocation_alignment));
    }
    most = std::max(most, bytes);
  }
  return most;
}

}  // namespace

Index place_allocations(std::span<Allocation> allocations) {
  std::vector<Allocation*> order;
  for (Allocation& allocation : allocations) {
    if (allocation.bytes > 0) order.push_back(&allocation);
  }
  std::stable_sort(order.begin(), order.end(),
                   [](const Allocation* a, const Allocation* b) { return a->bytes > b->bytes; });
  // Largest first usually leaves no gap. There are few allocations, so other orders are cheap to
  // try.
  const Index bound = most_in_use(allocations);
  std::vector<Allocation*> best = order;
  Index least = first_fit(order);
  std::minstd_rand shuffler;
  for (int attempt = 0; attempt < 200 && least > bound; ++attempt) {
    std::shuffle(order.begin(), order.end(), shuffler);
    const Index total = first_fit(order);
    if (total >= least) continue;
    least = total;
    best = order;
  }
  return first_fit(best);
}

}  // namespace weft::detail
