// A rank's cost must follow its neighbours, whatever the rank count. The bytes that it asks of the
// heap stand for that cost.

#include <gtest/gtest.h>

#include "comm/helpers.hpp"
#include "support/heap/requests.hpp"
#include "weft/plan.hpp"

namespace weft::test {
namespace {

template <class Work>
std::size_t bytes_requested_by(Work&& work) {
  const std::size_t before = requested_bytes();
  work();
  return requested_bytes() - before;
}

/// Each pair of ranks transforms a plane of its own, so every rank has one neighbour.
Options in_pairs(int ranks, Transport transport) {
  return {
      .kinds = {Kind::none, Kind::fft, Kind::fft}, .grid = {ranks / 2, 2}, .transport = transport};
}

/// Collective. What a plan and a call take on the first `ranks` of the world, each on its own node.
std::size_t bytes_among(int ranks, Transport transport) {
  const NodesOf nodes(1);
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world_rank() < ranks ? 0 : MPI_UNDEFINED, 0, &comm);
  if (comm == MPI_COMM_NULL) return 0;
  // Sharing a workspace or cores takes an entry for each rank of the machine, as all of these are.
  Options options = in_pairs(ranks, transport);
  options.workspace = Workspace(comm, 1 << 16);
  options.threads = 1;
  const std::size_t bytes = bytes_requested_by([&] {
    ComplexPlan<float> plan(comm, {ranks / 2, 8, 8}, options);
    plan.forward(plan.make_input(), plan.make_output());
  });
  MPI_Comm_free(&comm);
  return bytes;
}

TEST(RankCount, DoesNotChangeWhatAPlanAllocates) {
  if (world_size() < 6) GTEST_SKIP() << "needs six ranks";
  for (const Transport transport : {Transport::shared, Transport::p2p, Transport::pipelined,
                                    Transport::datatype, Transport::alltoall}) {
    const std::size_t few = bytes_among(4, transport);
    const std::size_t more = bytes_among(6, transport);
    if (few == 0) continue;
    // The tables of `alltoall` show that an entry for each rank would be noticed.
    EXPECT_EQ(more > few, transport == Transport::alltoall)
        << name_of(transport) << ": " << few << " and " << more << " bytes";
  }
}

TEST(RankCount, DoesNotChangeWhatAScheduleAllocates) {
  const auto bytes_for = [](int ranks) {
    return bytes_requested_by([&] {
      dry_run({ranks, 1}, {ranks / 2, 8, 8}, ElementType::complex64,
              in_pairs(ranks, Transport::automatic));
    });
  };
  // Only the numbers in the report's text grow.
  EXPECT_LT(bytes_for(1 << 30), bytes_for(4) + 1024);
}

}  // namespace
}  // namespace weft::test
