#include "comm/directory/directory.hpp"

#include <gtest/gtest.h>

#include "base/fail.hpp"
#include "comm/helpers.hpp"

namespace weft::test {
namespace {

std::string listed(const std::vector<detail::Neighbour>& neighbours) {
  std::string text;
  for (const auto& [rank, box] : neighbours) text += detail::concat(rank, ":", box, " ");
  return text;
}

std::string listed_by_search(const Box& mine, const std::vector<Box>& boxes) {
  std::vector<detail::Neighbour> found;
  for (int rank = 0; rank < world_size(); ++rank) {
    if (!intersect(mine, boxes[rank]).empty()) found.push_back({rank, boxes[rank]});
  }
  return listed(found);
}

TEST(Directory, FindsWhatASearchOfAllBoxesFinds) {
  detail::Channel channel(MPI_COMM_WORLD);
  for (Index seed = 0; seed < 100; ++seed) {
    Dice dice(seed);
    const Box whole = dice.box(seed % 2 == 0 ? 6 : 30000);
    const auto from = dice.tiling(whole);
    const auto to = dice.tiling(whole);
    const int me = world_rank();
    detail::check_tiling(channel, whole, from[me], "input");
    const auto found = detail::find_neighbours(channel, whole, from[me], to[me]);
    EXPECT_EQ(listed(found.targets), listed_by_search(from[me], to)) << "seed " << seed;
    EXPECT_EQ(listed(found.sources), listed_by_search(to[me], from)) << "seed " << seed;
  }
}

TEST(Directory, RefusesEveryDamagedTiling) {
  detail::Channel channel(MPI_COMM_WORLD);
  for (Index seed = 0; seed < 60; ++seed) {
    Dice dice(seed);
    const Box whole = dice.box(9);
    auto boxes = dice.tiling(whole);
    Box& victim = *std::find_if(boxes.begin(), boxes.end(), [](auto& b) { return !b.empty(); });
    const bool grow = victim.upper[0] < whole.upper[0] && dice.one_in(2);
    victim.upper[0] += grow ? 1 : -1;
    EXPECT_REFUSED(detail::check_tiling(channel, whole, boxes[world_rank()], "input"),
                   grow ? "the input boxes overlap" : "the input boxes leave a gap");
  }
}

TEST(Directory, NamesRanksAndBoxes) {
  if (world_size() < 3) GTEST_SKIP() << "needs three ranks";
  detail::Channel channel(MPI_COMM_WORLD);
  const auto verdict = [&](const Box& second) {
    std::vector<Box> boxes{{{0, 0}, {2, 2}}, second, {{0, 2}, {4, 4}}};
    boxes.resize(world_size());
    return error_of([&] {
      detail::check_tiling(channel, {{0, 0}, {4, 4}}, boxes[world_rank()], "output");
    });
  };
  EXPECT_EQ(verdict({{2, 0}, {4, 2}}), "no error");
  EXPECT_EQ(verdict({{1, 0}, {4, 2}}),
            "the output boxes overlap in {1,0}-{2,2}: rank 0 has {0,0}-{2,2} and rank 1 has "
            "{1,0}-{4,2}");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "no rank has {3,0}-{4,2}; next to it, rank 1 has",
                      verdict({{2, 0}, {3, 2}}));
}

}  // namespace
}  // namespace weft::test
