#include "schedule/blocks.hpp"

#include <algorithm>
#include <random>
#include <vector>

#include "geometry/arithmetic.hpp"

namespace weft::detail {
namespace {

constexpr Index block_alignment = 256;

/// Puts each block, in turn, at the lowest offset that is free.
Index first_fit(const std::vector<Block*>& order) {
  Index total = 0;
  for (std::size_t next = 0; next < order.size(); ++next) {
    Block& block = *order[next];
    block.offset = 0;
    for (std::size_t placed = 0; placed < next;) {
      const Block& other = *order[placed++];
      const Index other_end = other.offset + other.bytes;
      if (other.first <= block.last && block.first <= other.last && block.offset < other_end &&
          other.offset < checked_sum(block.offset, block.bytes)) {
        block.offset = round_up(other_end, block_alignment);
        placed = 0;
      }
    }
    total = std::max(total, checked_sum(block.offset, block.bytes));
  }
  return total;
}

Index most_in_use(std::span<const Block> blocks) {
  Index most = 0;
  for (const Block& starting : blocks) {
    Index bytes = 0;
    for (const Block& block : blocks) {
      if (block.first > starting.first || block.last < starting.first) continue;
      bytes = checked_sum(bytes, round_up(block.bytes, block_alignment));
    }
    most = std::max(most, bytes);
  }
  return most;
}

}  // namespace

Index place_blocks(std::span<Block> blocks) {
  std::vector<Block*> order;
  for (Block& block : blocks) {
    if (block.bytes > 0) order.push_back(&block);
  }
  std::stable_sort(order.begin(), order.end(),
                   [](const Block* a, const Block* b) { return a->bytes > b->bytes; });
  // Largest first usually leaves no gap. There are few blocks, so other orders are cheap to try.
  const Index bound = most_in_use(blocks);
  std::vector<Block*> best = order;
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
