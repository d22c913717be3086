#include <gtest/gtest.h>

#include "plan/exchange/samples.hpp"
#include "transport/host.hpp"
#include "weft/device.hpp"
#include "weft/redistribution.hpp"
#include "weft/sparse.hpp"

namespace weft::test {
namespace {

constexpr Index length = (Index{1} << 31) + 8;
constexpr Index padded_length = (Index{1} << 31) + 64;
constexpr Index mark_distance = 10000019;

/// Rank 0 sends a marked array to rank 1. All tests share it, as fresh memory is slow to touch.
class LargeMessage : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    int fits = memory_info().free > 3 * static_cast<std::size_t>(length) ? 1 : 0;
    MPI_Allreduce(MPI_IN_PLACE, &fits, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (fits != 0 && world_size() == 2) array = allocate(padded_length);
  }
  static void TearDownTestSuite() { array = nullptr; }
  void SetUp() override {
    if (!array) GTEST_SKIP() << "needs two ranks and 6 GiB of memory";
  }

  template <class Send>
  static void check_arrival(const char* route, Send send) {
    auto* bytes = static_cast<std::uint8_t*>(array.get());
    const auto mark = [](Index i) { return 1 + i % 251; };
    for (Index i = length - 1; i >= 0; i -= mark_distance) {
      bytes[i] = world_rank() == 0 ? mark(i) : 0;
    }
    send(world_rank() == 0 ? bytes : nullptr, world_rank() == 1 ? bytes : nullptr);
    int wrong = 0;
    for (Index i = length - 1; i >= 0; i -= mark_distance) wrong += bytes[i] != mark(i);
    EXPECT_EQ(wrong, 0) << route;
  }

  static inline std::shared_ptr<void> array;
};

TEST_F(LargeMessage, ArrivesByRedistribution) {
  const Box whole = Box::of_shape({length});
  for (const Transport transport : {Transport::shared, Transport::datatype}) {
    TypedRedistribution<std::uint8_t> plan(
        MPI_COMM_WORLD, whole, {.box = world_rank() == 0 ? whole : Box{}},
        {.box = world_rank() == 1 ? whole : Box{}}, {.transport = transport});
    check_arrival(name_of(transport), [&](auto* from, auto* to) { plan.forward(from, to); });
  }
}

/// The array itself is the workspace here, which saves 4 GiB.
TEST_F(LargeMessage, ArrivesByTheTransportsThatSendRanges) {
  using namespace detail;
  const auto channel = std::make_shared<Channel>(MPI_COMM_WORLD);
  const auto arena = wrap_arena(array.get(), padded_length, Device::cpu);
  Exchange exchange;
  (world_rank() == 0 ? exchange.sends : exchange.receives)
      .push_back({1 - world_rank(), 0, padded_length});
  for (const auto make :
       {make_alltoall_messengers, make_p2p_messengers, make_pipelined_messengers}) {
    const Messengers messengers = make(channel, arena, {&exchange, 1});
    check_arrival(messengers[0]->describe().c_str(), [&](auto* /*from*/, auto* /*to*/) {
      messengers[0]->start({});
      messengers[0]->finish({});
    });
  }
}

TEST_F(LargeMessage, ArrivesBySparseAlltoall) {
  check_arrival("sparse", [](auto* from, auto* to) {
    Outbox outbox(1);
    outbox.add(1, from, from != nullptr ? length : 0);
    SparseAlltoall(MPI_COMM_WORLD).exchange_into(outbox, to, to != nullptr ? length : 0);
  });
}

}  // namespace
}  // namespace weft::test
