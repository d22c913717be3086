#include "weft/sparse.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <map>

#include "comm/helpers.hpp"

namespace weft::test {
namespace {

using Pairs = std::vector<std::pair<int, std::vector<int>>>;

int next_rank() { return (world_rank() + 1) % world_size(); }
int previous_rank() { return (world_rank() + world_size() - 1) % world_size(); }

/// What `source` sends in a round. Some messages are empty and some long.
Pairs messages_of(int source, int round) {
  std::minstd_rand draw(1 + round * 64 + source);
  draw.discard(2);
  Pairs pairs(draw() % 4);
  for (auto& [destination, message] : pairs) {
    destination = static_cast<int>(draw() % world_size());
    message.assign(draw() % 64 == 0 ? 3000 : draw() % 4, static_cast<int>(draw()));
  }
  return pairs;
}

class Sparse : public testing::TestWithParam<SparseAlgorithm> {
 protected:
  SparseAlltoall alltoall{MPI_COMM_WORLD, GetParam()};
};

TEST_P(Sparse, NeverMixesRoundsWhileRanksLag) {
  Dice own_dice(world_rank());
  const int rounds = world_size() <= 3 ? 10000 : 300;
  int wrong_rounds = 0;
  for (int round = 0; round < rounds; ++round) {
    std::vector<int> expected;
    for (int source = 0; source < world_size(); ++source) {
      for (const auto& [destination, message] : messages_of(source, round)) {
        if (destination != world_rank()) continue;
        expected.insert(expected.end(), message.begin(), message.end());
      }
    }
    if (own_dice.one_in(100)) usleep(own_dice.between(1, 300));
    const Pairs pairs = messages_of(world_rank(), round);
    std::vector<int> received;
    const auto append = [&](int /*source*/, std::size_t count) {
      received.resize(received.size() + count);
      return std::span(received).last(count);
    };
    const std::size_t count =
        round % 2 == 0 ? alltoall.exchange(pairs, received) : alltoall.exchange(pairs, append);
    if (received != expected || count != expected.size()) ++wrong_rounds;
  }
  EXPECT_EQ(wrong_rounds, 0);
}

TEST_P(Sparse, TakesEveryFormOfSending) {
  const int ranks = world_size();
  std::vector<int> expected;
  for (int source = 0; source < ranks; ++source) {
    expected.insert(expected.end(), 600 * world_rank(), source);
  }
  const auto for_rank = [](int rank) { return std::vector<int>(600 * rank, world_rank()); };
  std::map<int, std::vector<int>> by_rank;
  std::vector<std::vector<int>> one_each;
  std::vector<int> flat;
  std::vector<int> counts;
  for (int rank = 0; rank < ranks; ++rank) {
    by_rank[rank] = one_each.emplace_back(for_rank(rank));
    counts.push_back(600 * rank);
    flat.insert(flat.end(), counts.back(), world_rank());
  }
  std::vector<int> received;
  for (const Outbox& outbox :
       {Outbox::of_pairs(by_rank), Outbox::of_ranks(one_each), Outbox::of_counts(flat, counts),
        Outbox::of_pairs(std::map(by_rank)), Outbox::of_ranks(std::vector(one_each))}) {
    alltoall.exchange(outbox, received);
    EXPECT_EQ(received, expected);
    EXPECT_EQ(std::ssize(alltoall.arrivals()), world_rank() == 0 ? 0 : ranks);
    received.clear();
  }
  alltoall.exchange(Outbox::of_counts(flat, counts), flat);
  EXPECT_EQ(flat, expected);

  std::array<double, 3> singles{};
  const std::vector<std::pair<int, double>> pairs{{next_rank(), 0.5}, {next_rank(), world_rank()}};
  EXPECT_EQ(alltoall.exchange(pairs, singles), 2U);
  EXPECT_EQ(singles, (std::array<double, 3>{0.5, 1.0 * previous_rank(), 0}));
  EXPECT_EQ(alltoall.arrivals().back().source, previous_rank());

  using Point = std::array<int, 2>;
  std::vector<Point> points;
  const std::array one_point{std::pair{next_rank(), Point{4, 2}}};
  EXPECT_EQ(alltoall.exchange(one_point, points), 1U);
  EXPECT_EQ(alltoall.exchange(one_point, received), 2U);
  EXPECT_EQ(received, std::vector(points[0].begin(), points[0].end()));
}

TEST_P(Sparse, JoinsShortMessagesThatFillSeveralFragments) {
  // With its header of 8 bytes and 8 more for each message, the first letter is exactly 1 MiB.
  for (const int last : {252, 253, 100}) {
    Pairs pairs(last == 100 ? 2500 : 1024, {next_rank(), std::vector<int>(254, world_rank())});
    pairs.back().second.resize(last);
    std::vector<int> received;
    alltoall.exchange(pairs, received);
    EXPECT_EQ(received, std::vector<int>((pairs.size() - 1) * 254 + last, previous_rank()));
  }
}

/// Makes each message when asked, as a transforming view does.
struct FleetingPairs {
  struct Iterator {
    using difference_type = std::ptrdiff_t;
    using value_type = Pairs::value_type;
    int number = 0;
    value_type operator*() const { return {next_rank(), std::vector<int>(1000, number)}; }
    Iterator& operator++() { return ++number, *this; }
    Iterator operator++(int) { return {number++}; }
    bool operator==(const Iterator&) const = default;
  };
  static Iterator begin() { return {0}; }
  static Iterator end() { return {3}; }
};

TEST_P(Sparse, CopiesMessagesThatDieDuringIteration) {
  std::vector<int> received;
  ASSERT_EQ(alltoall.exchange(FleetingPairs(), received), 3000U);
  for (int i = 0; i < 3000; i += 100) EXPECT_EQ(received[i], i / 1000);
}

TEST_P(Sparse, LeavesTheGapsOfADatatypeAlone) {
  MPI_Datatype first_of_two = MPI_DATATYPE_NULL;
  MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &first_of_two);
  MPI_Type_commit(&first_of_two);
  using Two = std::array<int, 2>;
  for (const std::size_t count : {3, 3000}) {
    const std::vector<Two> sent(count, {world_rank(), 7});
    Outbox outbox = Outbox::of_datatype(first_of_two);
    outbox.add(next_rank(), sent.data(), count);
    std::vector<Two> received(count, {-1, -1});
    alltoall.exchange(outbox, received);
    EXPECT_EQ(received, std::vector<Two>(count, {previous_rank(), -1}));
  }
  MPI_Type_free(&first_of_two);
}

TEST_P(Sparse, OneRanksFaultThrowsEverywhereAndHangsNobody) {
  const bool faulty = world_rank() == world_size() - 1;
  const Pairs pairs{{next_rank(), std::vector<int>(50000, 1)}};
  std::vector<int> room(50000);
  EXPECT_REFUSED(alltoall.exchange(pairs, std::span(room).first(faulty ? 49999 : 50000)),
                 "room for 49999 elements, but 50000 arrived");
  EXPECT_EQ(room[0], 0);
  EXPECT_EQ(alltoall.arrivals()[0].count, 50000U);

  const auto throwing = [&](int /*source*/, std::size_t /*count*/) {
    if (faulty) throw std::runtime_error("no thanks");
    return room.data();
  };
  EXPECT_REFUSED(alltoall.exchange(pairs, throwing), "no thanks");
  EXPECT_REFUSED(alltoall.exchange(faulty ? Pairs{{-2, {1}}} : pairs, room), "for rank -2");
  EXPECT_REFUSED(
      alltoall.exchange(Outbox::of_counts(room, std::array{faulty ? -1 : 1}), std::span(room)),
      "the count for rank 0 is -1");
  EXPECT_EQ(room.size(), 50000U);
  std::vector<char> bytes;
  EXPECT_REFUSED(alltoall.exchange(pairs, bytes), "elements of 1 bytes");
  if (world_size() > 1) {
    Outbox outbox(faulty ? 2 : 4);
    outbox.add(next_rank(), room.data(), 5000);
    EXPECT_REFUSED(alltoall.exchange_each(outbox, [](int, std::size_t) { return nullptr; }),
                   "sends elements of 2 bytes");
  }
  EXPECT_EQ(alltoall.exchange(pairs, room), 50000U);
}

std::string algorithm_name(const testing::TestParamInfo<SparseAlgorithm>& info) {
  return std::array{"nbx", "pcx", "rsx"}[info.index];
}

INSTANTIATE_TEST_SUITE_P(Algorithms, Sparse,
                         testing::Values(SparseAlgorithm::nbx, SparseAlgorithm::pcx,
                                         SparseAlgorithm::rsx),
                         algorithm_name);

TEST(SparseSetUp, RefusesRanksThatDisagree) {
  if (world_size() == 1) GTEST_SKIP() << "needs two ranks";
  EXPECT_REFUSED(SparseAlltoall(MPI_COMM_WORLD,
                                world_rank() == 0 ? SparseAlgorithm::pcx : SparseAlgorithm::nbx),
                 "different sparse algorithms");
}

}  // namespace
}  // namespace weft::test
