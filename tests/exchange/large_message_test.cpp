#include <gtest/gtest.h>

#include "exchange/samples.hpp"
#include "weft/device.hpp"
#include "weft/redistribution.hpp"
#include "weft/sparse.hpp"

namespace weft::test {
namespace {

constexpr Index length = (Index{1} << 31) + 8;
constexpr Index mark_distance = 1000003;

/// Rank 0 sends one marked array to rank 1.
class LargeMessage : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    int fits = memory_info().free > 5 * static_cast<std::size_t>(length) ? 1 : 0;
    MPI_Allreduce(MPI_IN_PLACE, &fits, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (fits == 0 || world_size() != 2) return;
    array = allocate(length);
    workspace = Workspace(MPI_COMM_WORLD, length + 4096);
  }
  static void TearDownTestSuite() {
    array = nullptr;
    workspace = {};
  }
  void SetUp() override {
    if (!array) GTEST_SKIP() << "needs two ranks and 10 GiB of memory";
  }

  template <class Send>
  static void check_arrival(const char* route, Send send) {
    auto* bytes = static_cast<std::uint8_t*>(array.get());
    // A new value for each route, so that nothing left in the workspace can pass.
    const auto mark = [salt = ++calls](Index i) { return 1 + (i + salt) % 251; };
    for (Index i = length - 1; i >= 0; i -= mark_distance)
      bytes[i] = world_rank() == 0 ? mark(i) : 0;
    send(world_rank() == 0 ? bytes : nullptr, world_rank() == 1 ? bytes : nullptr);
    int wrong = 0;
    for (Index i = length - 1; i >= 0; i -= mark_distance) wrong += bytes[i] != mark(i);
    EXPECT_EQ(wrong, 0) << route;
  }

  static inline std::shared_ptr<void> array;
  static inline Workspace workspace;
  static inline int calls = 0;
};

TEST_F(LargeMessage, ArrivesByEveryTransport) {
  const Box whole = Box::of_shape({length});
  for (const Transport transport : host_transports) {
    TypedRedistribution<std::uint8_t> plan(
        MPI_COMM_WORLD, whole, {.box = world_rank() == 0 ? whole : Box{}},
        {.box = world_rank() == 1 ? whole : Box{}},
        {.transport = transport, .pipeline_depth = 1, .workspace = workspace});
    check_arrival(name_of(transport), [&](auto* from, auto* to) { plan.forward(from, to); });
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
