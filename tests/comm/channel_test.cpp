#include "comm/channel.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <numeric>
#include <set>

#include "base/fail.hpp"
#include "comm/helpers.hpp"

namespace weft::test {
namespace {

using detail::Channel;

TEST(Channel, ReducesAnyNumberOfValues) {
  Channel channel(MPI_COMM_WORLD);
  const Index ranks = world_size();
  std::vector<Index> sums(150);
  std::iota(sums.begin(), sums.end(), world_rank());
  std::vector<Index> largest = sums;
  channel.sum(sums);
  channel.maximum(largest);
  for (Index i = 0; i < 150; ++i) {
    EXPECT_EQ(sums[i], i * ranks + ranks * (ranks - 1) / 2);
    EXPECT_EQ(largest[i], i + ranks - 1);
  }
}

TEST(Channel, MovesTexts) {
  Channel channel(MPI_COMM_WORLD);
  const auto text_of = [](int rank) { return std::string(40000 * rank, ':'); };
  std::vector<int> peers;
  std::vector<std::string> expected;
  for (int rank = 0; rank < world_size(); ++rank) {
    std::string text = text_of(world_rank());
    channel.broadcast(text, rank);
    EXPECT_EQ(text, text_of(rank));
    if (rank % 2 != world_rank() % 2) continue;
    peers.push_back(rank);
    expected.push_back(text);
  }
  const std::string mine = text_of(world_rank());
  EXPECT_EQ(channel.gather_all(mine, peers), expected);
  channel.barrier(peers);
  EXPECT_EQ(channel.swap(peers, std::vector(peers.size(), mine), peers), expected);
}

TEST(Channel, ThrowsTheLowestRanksErrorEverywhere) {
  Channel channel(MPI_COMM_WORLD);
  for (int first = 0; first < world_size(); ++first) {
    const std::string number = std::to_string(first);
    try {
      channel.collectively([&] {
        if (world_rank() == first) throw Error(ErrorCode::io, "no disk " + number);
        if (world_rank() > first) throw std::bad_alloc();
      });
      ADD_FAILURE() << "nothing was thrown";
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ErrorCode::io);
      EXPECT_EQ(error.what(),
                first == 0 ? "no disk 0" : detail::concat("rank ", first, ": no disk ", first));
    }
  }
}

TEST(Channel, CallsOffEveryCollectiveWhenOneRankThrowsBeforeIt) {
  Channel channel(MPI_COMM_WORLD);
  const std::span<const int> all = channel.node_ranks();
  std::vector<Index> values(150);
  std::string text(100000, 'x');
  const std::vector<std::function<void()>> steps{
      [&] { channel.sum(values); },
      [&] { channel.broadcast(text, 0); },
      [&] { channel.gather_all(text, all); },
      [&] { channel.swap(all, std::vector(all.size(), text), all); },
      [&] { channel.agree(nullptr); },
      [] {}};
  for (int culprit = 0; culprit < world_size(); ++culprit) {
    for (const auto& fatal : steps) {
      const auto work = [&] {
        for (const auto& step : steps) {
          if (&step == &fatal && world_rank() == culprit) throw std::logic_error("stumbled");
          step();
        }
      };
      EXPECT_EQ(error_of([&] { channel.guard(work); }),
                world_size() == 1 ? "stumbled" : detail::concat("rank ", culprit, ": stumbled"));
    }
  }
}

TEST(Channel, KeepsTagsApartWhenRanksDropInDifferentOrders) {
  if (world_size() == 1) GTEST_SKIP() << "one rank needs no tags";
  Dice own_dice(world_rank());
  std::vector<std::unique_ptr<Channel>> alive;
  for (int round = 0; round < 200; ++round) {
    const Index tag = alive.emplace_back(std::make_unique<Channel>(MPI_COMM_WORLD))->data_tag();
    Index largest = tag;
    alive.back()->maximum({&largest, 1});
    EXPECT_EQ(tag, largest);
    EXPECT_LT(tag, 400);
    std::set<int> tags;
    for (const auto& channel : alive) tags.insert(channel->data_tag());
    EXPECT_EQ(tags.size(), alive.size());
    own_dice.shuffle(alive);
    if (alive.size() > 8) alive.resize(own_dice.between(0, 8));
  }
}

TEST(Channel, CutsNodesOnRequest) {
  const NodesOf nodes(2);
  const Channel channel(MPI_COMM_WORLD);
  const int first = world_rank() / 2 * 2;
  EXPECT_EQ(channel.node_ranks().front(), first);
  EXPECT_EQ(channel.node_ranks().back(), std::min(first + 1, world_size() - 1));
  EXPECT_EQ(std::ssize(channel.machine_ranks()), world_size());
}

TEST(Channel, RefusesWhatItCannotUse) {
  EXPECT_REFUSED(Channel{MPI_COMM_NULL}, "MPI_COMM_NULL");
  {
    const NodesOf nodes(world_rank() == 0 ? -1 : 1);
    EXPECT_REFUSED(Channel{MPI_COMM_WORLD}, "WEFT_RANKS_PER_NODE is '-1'");
  }
  if (world_size() == 1) return;
  {
    const NodesOf nodes(world_rank());
    EXPECT_REFUSED(Channel{MPI_COMM_WORLD}, "differs between the ranks");
  }
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm bridge = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world_rank() % 2, 0, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - world_rank() % 2, 0, &bridge);
  EXPECT_REFUSED(Channel{bridge}, "intercommunicator");
  MPI_Comm_free(&bridge);
  MPI_Comm_free(&half);
}

TEST(Channel, OutlivesACartesianCommunicator) {
  const std::array extents{1, world_size()};
  const std::array periods{0, 0};
  MPI_Comm grid = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 2, extents.data(), periods.data(), 0, &grid);
  Channel channel(grid);
  MPI_Comm_free(&grid);
  EXPECT_EQ(channel.cartesian_grid(), Indices({1, world_size()}));
  EXPECT_TRUE(channel.congruent(Channel(MPI_COMM_WORLD)));
  EXPECT_EQ(channel.congruent(Channel(MPI_COMM_SELF)), world_size() == 1);
  Index count = 1;
  channel.sum({&count, 1});
  EXPECT_EQ(count, world_size());
}

}  // namespace
}  // namespace weft::test
