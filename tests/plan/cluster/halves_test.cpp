#include <sched.h>

#include <thread>

#include "comm/helpers.hpp"
#include "plan/exchange/samples.hpp"
#include "plan/helpers.hpp"
#include "support/variable.hpp"

namespace weft::test {
namespace {

const Indices cube{8, 6, 10};

struct Started {
  explicit Started(Transport transport, const Indices& grid = {})
      : plan(MPI_COMM_WORLD, cube, {.grid = grid, .threads = 1, .transport = transport}) {
    set(field, wave(cube, {1, 2, 3}));
  }

  void start() {
    set(spectrum, constant(7));
    plan.start(Direction::forward, field, spectrum);
  }
  void finish() {
    plan.finish();
    EXPECT_LT(deviation(spectrum, spike({1, 2, 3}, 480)), 1e-12);
  }

  ComplexPlan<double> plan;
  Array<Complex> field = plan.make_input();
  Array<Complex> spectrum = plan.make_output();
};

// The last rank starts only when the others have, so a start that waited would hang.
TEST(Halves, NeitherStartNorProgressWaitsForARank) {
  for (const Transport transport : host_transports) {
    Started call(transport);
    TypedHalo<double> halo(MPI_COMM_WORLD, Box::of_shape(cube), {}, {{1}, {0, 1, 2}},
                           {.transport = transport});
    const auto array = halo.make_array();
    set(halo.interior(array), constant(3));
    if (is_last_rank()) MPI_Barrier(MPI_COMM_WORLD);
    call.start();
    halo.start_fill(array);
    if (!is_last_rank()) {
      EXPECT_FALSE(call.plan.progress());
      EXPECT_FALSE(halo.progress());
      MPI_Barrier(MPI_COMM_WORLD);
    }
    while (!call.plan.progress()) sched_yield();
    EXPECT_LT(deviation(call.spectrum, spike({1, 2, 3}, 480)), 1e-12);
    call.finish();
    halo.finish();
    EXPECT_EQ(deviation(array, constant(3)), 0);
  }
}

TEST(Halves, EndInAnyOrderAndAroundOtherCalls) {
  for (const Transport transport : host_transports) {
    const NodesOf nodes(transport == Transport::shared ? 2 : 0);
    std::array calls{Started(transport, {2, world_size() / 2}), Started(transport),
                     Started(transport)};
    SparseAlltoall alltoall(MPI_COMM_WORLD, SparseAlgorithm::pcx);
    for (Started& call : calls) call.start();
    if (world_rank() == 0) calls[2].finish();
    std::array<int, 1> received{};
    alltoall.exchange(std::array{std::pair{(world_rank() + 1) % world_size(), 5}}, received);
    EXPECT_EQ(received[0], 5);
    Started other(transport);
    expect_wave_becomes_spike(other.plan, {3, 2, 1});
    calls[world_rank() % 2].finish();
    calls[1 - world_rank() % 2].finish();
    if (world_rank() != 0) calls[2].finish();
  }
}

// A program may catch around the start alone, and then leave out the finish.
TEST(Halves, AreOverWhenEveryStartThrows) {
  Started call(Transport::automatic);
  if (is_last_rank()) MPI_Barrier(MPI_COMM_WORLD);
  const auto error = error_of([&] { call.plan.start(Direction::forward, nullptr, call.spectrum); });
  if (!is_last_rank()) MPI_Barrier(MPI_COMM_WORLD);
  EXPECT_EQ(error, error_of([&] { call.plan.forward(nullptr, call.spectrum); }));
  EXPECT_REFUSED(call.plan.finish(), "without a start");
  call.start();
  EXPECT_REFUSED(call.start(), "has not been finished");
  call.plan.finish();
}

// The rank at fault waits in MPI for the others, which must learn the cause without its help.
TEST(Halves, TellAllRanksOfOneRanksMistake) {
  for (const Transport transport : host_transports) {
    for (int faulty = 0; faulty < world_size(); ++faulty) {
      Started call(transport);
      set(call.spectrum, constant(7));
      if (world_rank() == faulty) {
        EXPECT_REFUSED(call.plan.start(Direction::forward, nullptr, call.spectrum), "null pointer");
      } else {
        EXPECT_REFUSED((call.start(), call.plan.finish()), "the source is a null pointer");
      }
      MPI_Barrier(MPI_COMM_WORLD);
      EXPECT_EQ(deviation(call.spectrum, constant(7)), 0);
      EXPECT_REFUSED(call.plan.progress(), "without a start");
      call.start();
      call.finish();
    }
  }
}

// The ranks share the error by themselves, and none calls finish.
TEST(Halves, NeedNoFinishAfterALateRanksMistake) {
  for (const bool reused : {true, false}) {
    auto call = std::make_unique<Started>(Transport::automatic);
    if (!is_last_rank()) call->start();
    MPI_Barrier(MPI_COMM_WORLD);
    if (is_last_rank()) {
      EXPECT_REFUSED(call->plan.start(Direction::forward, nullptr, call->spectrum), "null pointer");
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (!reused) call = std::make_unique<Started>(Transport::automatic);
    call->start();
    call->finish();
  }
}

// The first rank's finish must do without any further call of the others.
TEST(Halves, ThatWaitAtTheStartLeaveTheirMessagesToMpi) {
  const ScopedVariable variable("WEFT_START_WAITS", "1");
  const NodesOf nodes(1);
  for (const Transport transport : host_transports) {
    TypedHalo<double> halo(MPI_COMM_WORLD, Box::of_shape(cube), {}, {{1}, {0, 1, 2}},
                           {.transport = transport});
    const auto array = halo.make_array();
    set(halo.interior(array), constant(3));
    if (world_rank() == 0) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    halo.start_fill(array);
    if (world_rank() != 0) MPI_Barrier(MPI_COMM_WORLD);
    halo.finish();
    if (world_rank() == 0) MPI_Barrier(MPI_COMM_WORLD);
    EXPECT_EQ(deviation(array, constant(3)), 0);
  }
}

TEST(Halves, OfAPlanThatOneRankDestroysFailOnTheOthers) {
  auto call = std::make_unique<Started>(Transport::p2p, Indices{2, world_size() / 2});
  Options options{.grid = {world_size()}, .threads = 1};
  auto filter =
      std::make_unique<Convolution>(MPI_COMM_WORLD, cube, ElementType::complex128, Domain::spectral,
                                    std::vector<Operation>{Scale{2}}, options);
  const Array<Complex> field(filter->input_layout());
  const Array<Complex> result(filter->output_layout());
  filter->start(field, result);
  if (!is_last_rank()) {
    EXPECT_REFUSED(filter->finish(), "destroyed between start and finish");
  }
  filter.reset();
  call->start();
  call->finish();
}

TEST(Calls, RunNoCallbackBeforeTheRanksAgree) {
  int calls = 0;
  const auto count = ops::map<Complex>([&](Complex value, const ops::Where&) {
    ++calls;
    return value;
  });
  ComplexPlan<double> plan(MPI_COMM_WORLD, cube, {.forward = {.load = {count}}, .threads = 1});
  const auto field = plan.make_input();
  EXPECT_REFUSED(plan.forward(is_last_rank() ? Buffer(nullptr) : Buffer(field), plan.make_output()),
                 "null pointer");
  EXPECT_EQ(calls, 0);
}

TEST(DefaultPlans, PipelineWhereMessagesAreLongEnough) {
  const auto depth = [](const Indices& shape, int per_node, const Options& options = {}) {
    return dry_run({.ranks = 4, .ranks_per_node = per_node}, shape, ElementType::complex128,
                   options)
        .pipeline_depth;
  };
  EXPECT_GE(depth({256, 256, 256}, 2), 8);
  EXPECT_EQ(depth({256, 256, 256}, 4), 1);
  EXPECT_EQ(depth({256, 256, 256}, 2, {.pipeline_depth = 1}), 1);
  EXPECT_EQ(depth({16, 16, 16}, 2), 1);
  EXPECT_GT(depth({16, 16, 16}, 2, {.batch = 200}), 1);

  const NodesOf nodes(world_size() / 2);
  ComplexPlan<double> plan(MPI_COMM_WORLD, {64, 60, 66});
  EXPECT_GT(plan.report().pipeline_depth, 1);
  expect_wave_becomes_spike(plan, {5, 6, 7});
}

}  // namespace
}  // namespace weft::test
