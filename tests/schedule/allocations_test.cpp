#include "schedule/memory/allocations.hpp"

#include <gtest/gtest.h>

#include <random>

namespace weft::detail {
namespace {

TEST(Blocks, ThoseInUseTogetherLieApart) {
  std::mt19937 engine(1);
  for (int round = 0; round < 200; ++round) {
    std::vector<Allocation> allocations(9);
    for (Allocation& allocation : allocations) {
      const auto first = static_cast<int>(engine() % 8);
      allocation = {static_cast<Index>(1 + engine() % 5000), first,
                    first + static_cast<int>(engine() % 3)};
    }
    const Index total = place_allocations(allocations);
    for (const Allocation& a : allocations) {
      EXPECT_EQ(a.offset % 256, 0);
      EXPECT_LE(a.offset + a.bytes, total);
      for (const Allocation& b : allocations) {
        if (&a == &b || a.last < b.first || b.last < a.first) continue;
        EXPECT_TRUE(a.offset + a.bytes <= b.offset || b.offset + b.bytes <= a.offset);
      }
    }
  }
}

TEST(Blocks, MemoryIsUsedAgain) {
  std::vector<Allocation> allocations{{1024, 0, 1}, {1024, 1, 2}, {1024, 2, 3}};
  EXPECT_EQ(place_allocations(allocations), 2048);
}

}  // namespace
}  // namespace weft::detail
