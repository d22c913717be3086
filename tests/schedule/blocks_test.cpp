#include "schedule/blocks.hpp"

#include <gtest/gtest.h>

#include <random>

namespace weft::detail {
namespace {

TEST(Blocks, ThoseInUseTogetherLieApart) {
  std::mt19937 engine(1);
  for (int round = 0; round < 200; ++round) {
    std::vector<Block> blocks(9);
    for (Block& block : blocks) {
      const auto first = static_cast<int>(engine() % 8);
      block = {static_cast<Index>(1 + engine() % 5000), first,
               first + static_cast<int>(engine() % 3)};
    }
    const Index total = place_blocks(blocks);
    for (const Block& a : blocks) {
      EXPECT_EQ(a.offset % 256, 0);
      EXPECT_LE(a.offset + a.bytes, total);
      for (const Block& b : blocks) {
        if (&a == &b || a.last < b.first || b.last < a.first) continue;
        EXPECT_TRUE(a.offset + a.bytes <= b.offset || b.offset + b.bytes <= a.offset);
      }
    }
  }
}

TEST(Blocks, MemoryIsUsedAgain) {
  std::vector<Block> blocks{{1024, 0, 1}, {1024, 1, 2}, {1024, 2, 3}};
  EXPECT_EQ(place_blocks(blocks), 2048);
}

}  // namespace
}  // namespace weft::detail
