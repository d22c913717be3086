#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/statvfs.h>

#include <filesystem>

#include "comm/helpers.hpp"
#include "transport/host.hpp"
#include "transport/segment.hpp"
#include "weft/workspace.hpp"

namespace weft::test {
namespace {

using namespace detail;

std::size_t bytes_of_rank(int rank) {
  return rank == 1 ? 0 : 5000 + (std::size_t{40} << 20) * (rank % 2 == 0 ? 1 : 0);
}

TEST(SharedArena, ShowsEachNodeItsRanksMemory) {
  for (const int group : {0, 1, 2}) {
    const NodesOf nodes(group);
    const auto channel = std::make_shared<Channel>(MPI_COMM_WORLD);
    const auto arena = make_shared_arena(channel, bytes_of_rank(world_rank()));
    arena->acquire(nullptr);
    if (arena->bytes() > 0) arena->data()[arena->bytes() - 1] = std::byte(world_rank() + 1);
    arena->enter_fence(nullptr);
    channel->barrier(arena->ranks());
    arena->leave_fence(nullptr);
    EXPECT_TRUE(std::ranges::equal(arena->ranks(), channel->node_ranks()));
    for (std::size_t i = 0; i < arena->ranks().size(); ++i) {
      const int rank = arena->ranks()[i];
      if (bytes_of_rank(rank) == 0) continue;
      EXPECT_EQ(arena->bases()[i][bytes_of_rank(rank) - 1], std::byte(rank + 1));
    }
    arena->release(nullptr);
  }
}

TEST(SharedArena, RefusesMoreThanTheMachineHolds) {
  EXPECT_REFUSED(Workspace(MPI_COMM_WORLD, world_rank() == 1 ? std::size_t{1} << 50 : 64),
                 "bytes of memory");
}

TEST(SharedArena, IsUnavailableOnAllRanksIfOneCannotMakeAFile) {
  const auto channel = std::make_shared<Channel>(MPI_COMM_WORLD);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{1 << 20, usual.rlim_max};
  if (world_rank() == 1) setrlimit(RLIMIT_FSIZE, &tight);
  EXPECT_REFUSED(make_shared_arena(channel, 2 << 20), "the ranks cannot share memory");
  setrlimit(RLIMIT_FSIZE, &usual);
}

TEST(Segment, IsMappedByItsTicketAndLeavesNoFile) {
  for (const Backing backing : {Backing::memfd, Backing::posix}) {
    auto segment = std::make_unique<Segment>(backing, 100);
    const std::string ticket = segment->ticket();
    const auto own = segment->map();
    const auto other = map_segment(ticket);
    EXPECT_REFUSED(map_segment(ticket + "0"), "is another file");
    segment.reset();
    own.get()[99] = std::byte{42};
    EXPECT_EQ(other.get()[99], std::byte{42});
    EXPECT_FALSE(std::filesystem::exists(ticket.substr(0, ticket.find(' '))));
  }
}

TEST(Segment, RefusesMoreThanDevShmHolds) {
  struct statvfs room {};
  if (statvfs("/dev/shm", &room) != 0 || room.f_blocks == 0)
    GTEST_SKIP() << "/dev/shm has no limit";
  EXPECT_REFUSED(Segment(Backing::posix, 2 * room.f_blocks * room.f_frsize), "bytes in /dev/shm");
}

}  // namespace
}  // namespace weft::test
