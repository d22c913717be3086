#include <gtest/gtest.h>

#include <thread>

#include "plan/exchange/samples.hpp"
#include "weft/redistribution.hpp"
#include "weft/sparse.hpp"

namespace weft::test {
namespace {

/// A small transpose with its arrays.
struct Transpose {
  explicit Transpose(MPI_Comm comm, Transport transport = Transport::automatic, Index rows = 4)
      : plan(comm, Box::of_shape({rows, 6}), {}, pencil({rows, 6}, {world_size()}, 0, world_rank()),
             {.threads = 1, .transport = transport}) {}

  bool moves(Index value) {
    std::fill_n(from.data(), from.size(), value);
    plan.forward(from, to);
    return std::count(to.data(), to.data() + to.size(), value) == to.box().count();
  }

  TypedRedistribution<Index> plan;
  Array<Index> from = plan.make_input();
  Array<Index> to = plan.make_output();
};

Transport transport_number(int number) { return host_transports[number % host_transports.size()]; }

int next_of(SparseAlltoall& alltoall, int value) {
  std::array<int, 1> received{};
  alltoall.exchange(std::array{std::pair{(world_rank() + 1) % world_size(), value}}, received);
  return received[0];
}

TEST(Lifetime, ThousandsOfPlansLeakNoHandle) {
  for (int number = 0; number < 5000; ++number) {
    const Transpose dropped(MPI_COMM_WORLD, transport_number(number));
    EXPECT_THROW(Transpose(MPI_COMM_WORLD, Transport::automatic, world_rank() + 1), Error);
  }
  std::vector<std::unique_ptr<Transpose>> alive;
  alive.reserve(1000);
  for (int number = 0; number < 1000; ++number) {
    alive.push_back(std::make_unique<Transpose>(MPI_COMM_WORLD, transport_number(number)));
  }
  for (const auto& transpose : alive) EXPECT_TRUE(transpose->moves(7));
  Dice(world_rank()).shuffle(alive);
}

TEST(Lifetime, ThousandsOfCommunicatorsAndWindowsLeakNoContext) {
  for (int number = 0; number < 2100; ++number) {
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    SparseAlltoall alltoall(comm, number % 2 == 0 ? SparseAlgorithm::rsx : SparseAlgorithm::pcx);
    MPI_Comm_free(&comm);
    EXPECT_EQ(next_of(alltoall, number), number);
  }
}

TEST(Lifetime, NoMessageMeetsTheCallersWildcard) {
  int stray = 0;
  MPI_Request wildcard = MPI_REQUEST_NULL;
  MPI_Irecv(&stray, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &wildcard);
  for (const Transport transport : host_transports) {
    Transpose transpose(MPI_COMM_WORLD, transport);
    int wrong = 0;
    for (int call = 0; call < (transport == Transport::p2p ? 40000 : 1000); ++call) {
      wrong += transpose.moves(call) ? 0 : 1;
    }
    EXPECT_EQ(wrong, 0) << name_of(transport);
  }
  MPI_Status status;
  int cancelled = 0;
  MPI_Cancel(&wildcard);
  MPI_Wait(&wildcard, &status);
  MPI_Test_cancelled(&status, &cancelled);
  EXPECT_TRUE(cancelled);
}

TEST(Lifetime, APlanMayBeDroppedBetweenStartAndFinish) {
  for (const Transport transport : host_transports) {
    std::vector<Index> from(1 << 17);
    std::vector<Index> to(1 << 17);
    Transpose(MPI_COMM_WORLD, transport, 1 << 14).plan.start(Direction::forward, from, to);
    EXPECT_TRUE(Transpose(MPI_COMM_WORLD, transport).moves(1));
  }
}

TEST(Lifetime, TwoThreadsRunTwoPlansAtOnce) {
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  if (level != MPI_THREAD_MULTIPLE) GTEST_SKIP() << "this MPI does not serve several threads";
  for (int number = 0; number < 5; ++number) {
    const auto algorithm = static_cast<SparseAlgorithm>(number % 3);
    std::array<int, 2> wrong{};
    std::vector<std::jthread> threads;
    for (const int thread : {0, 1}) {
      // The second plan is made while the first already runs.
      threads.emplace_back([&wrong, thread,
                            transpose = Transpose(MPI_COMM_WORLD, transport_number(number)),
                            alltoall = SparseAlltoall(MPI_COMM_WORLD, algorithm)]() mutable {
        for (int value = thread; value < 400; value += 2) {
          if (!transpose.moves(value) || next_of(alltoall, value) != value) ++wrong[thread];
        }
      });
    }
    threads.clear();
    EXPECT_EQ(wrong, (std::array{0, 0})) << name_of(transport_number(number));
  }
}

/// Must come last.
TEST(Lifetime, PlansOutliveTheirCommunicatorAndMpi) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  static std::vector<Transpose> survivors;
  survivors.reserve(host_transports.size());
  for (const Transport transport : host_transports) survivors.emplace_back(comm, transport);
  static SparseAlltoall alltoall(comm, SparseAlgorithm::rsx);
  MPI_Comm_free(&comm);
  for (Transpose& transpose : survivors) EXPECT_TRUE(transpose.moves(3));
  survivors[2].plan.start(Direction::forward, survivors[2].from, survivors[2].to);
  MPI_Finalize();
  EXPECT_REFUSED(survivors[0].moves(4), "MPI has been finalised");
  EXPECT_REFUSED(SparseAlltoall{MPI_COMM_WORLD}, "MPI has been finalised");
}

}  // namespace
}  // namespace weft::test

int main(int argc, char** argv) {
  int level = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
  testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  int finalized = 0;
  MPI_Finalized(&finalized);
  if (finalized == 0) MPI_Finalize();
  return status;
}
