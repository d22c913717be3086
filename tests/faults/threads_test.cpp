#include <array>
#include <latch>
#include <thread>

#include "plan/helpers.hpp"
#include "support/folder.hpp"

namespace weft::test {
namespace {

int thread_level() {
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  return level;
}

template <class Work>
std::string error_on_another_thread(const Work& work) {
  std::string error;
  std::thread([&] { error = error_of(work); }).join();
  return error;
}

/// Makes, tunes, runs and drops plans. Both threads of a test share the file of saved tuning.
void work_with_plans(MPI_Comm comm, int thread, const std::string& wisdom) {
  constexpr std::array transports{Transport::shared, Transport::alltoall, Transport::p2p,
                                  Transport::pipelined, Transport::datatype};
  for (int round = 0; round < 20; ++round) {
    const Tuning tuning{.effort = round % 4 == thread ? Effort::patient : Effort::estimate,
                        .wisdom = wisdom,
                        .warmup_runs = 0,
                        .timed_runs = 1};
    ComplexPlan<double> plan(comm, {6, 5 + thread, 4 + round},
                             {.threads = 1, .transport = transports[round % 5], .tuning = tuning});
    for (const Index k : {1, 2, 3}) expect_wave_becomes_spike(plan, {k, thread, 2});
    EXPECT_TRUE(mentions(error_of([&] { ComplexPlan<float>(comm, {0}); }), "has no points"));

    const auto algorithm = static_cast<SparseAlgorithm>(round % 3);
    const int rank = plan.report().rank;
    std::vector<int> received;
    SparseAlltoall(comm, algorithm)
        .exchange(std::array{std::pair{(rank + 1) % plan.report().ranks, thread}}, received);
    EXPECT_EQ(received, std::vector{thread});
  }
}

void work_on_two_threads(MPI_Comm first, MPI_Comm second) {
  const TemporaryFolder folder;
  const std::string wisdom = folder.path() + "/tuning.json";
  const std::jthread rival(work_with_plans, second, 1, wisdom);
  work_with_plans(first, 0, wisdom);
}

TEST(Threads, PlanAndRunOnOneRankAtAnyLevel) { work_on_two_threads(MPI_COMM_SELF, MPI_COMM_SELF); }

TEST(Threads, PlanAndRunOnTwoCommunicatorsAtOnce) {
  if (thread_level() != MPI_THREAD_MULTIPLE) GTEST_SKIP() << "needs MPI_THREAD_MULTIPLE";
  std::array<MPI_Comm, 2> comms{};
  for (MPI_Comm& comm : comms) MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  work_on_two_threads(comms[0], comms[1]);
  for (MPI_Comm& comm : comms) MPI_Comm_free(&comm);
}

TEST(DifferentPlans, OnDifferentRanksAreAnErrorOnAll) {
  ComplexPlan<double> first(MPI_COMM_WORLD, {6, 6});
  ComplexPlan<double> second(MPI_COMM_WORLD, {6, 6});
  const std::string error = error_of([&] {
    if (world_rank() == 2) ComplexPlan<float>(MPI_COMM_WORLD, {4});
    expect_wave_becomes_spike(world_rank() == 0 ? first : second, {1, 2});
  });
  EXPECT_EQ(error, "the ranks disagree: they call different plans of one communicator");
  expect_wave_becomes_spike(first, {1, 2});
  expect_wave_becomes_spike(second, {2, 1});
  EXPECT_EQ(error_of([] { ComplexPlan<float>(MPI_COMM_WORLD, {4}); }), "no error");
}

TEST(Threads, CallPlansOfOneCommunicatorInAnyOrderHoweverLate) {
  if (thread_level() != MPI_THREAD_MULTIPLE) GTEST_SKIP() << "needs MPI_THREAD_MULTIPLE";
  ComplexPlan<double> first(MPI_COMM_WORLD, {6, 6});
  ComplexPlan<double> second(MPI_COMM_WORLD, {6, 6});
  if (world_rank() != 0) {
    for (auto* plan : {&first, &first, &second}) expect_wave_becomes_spike(*plan, {1, 2});
    return;
  }
  std::latch known(1);
  const std::jthread late([&] {
    expect_wave_becomes_spike(first, {1, 2});
    known.count_down();
    std::this_thread::sleep_for(std::chrono::milliseconds(2500));
    expect_wave_becomes_spike(first, {1, 2});
  });
  known.wait();
  expect_wave_becomes_spike(second, {1, 2});
}

TEST(Threads, OtherThanTheMainOneAreRefusedIfFunneled) {
  if (thread_level() != MPI_THREAD_FUNNELED) GTEST_SKIP() << "needs MPI_THREAD_FUNNELED";
  ComplexPlan<double> plan(MPI_COMM_WORLD, {6, 6});
  SparseAlltoall alltoall(MPI_COMM_WORLD);
  const std::function<void()> calls[] = {[] { ComplexPlan<float>(MPI_COMM_WORLD, {4}); },
                                         [&] {
                                           expect_wave_becomes_spike(plan, {1, 2});
                                         },
                                         [&] { plan.set_workspace(plan.workspace()); },
                                         [&] { alltoall.exchange_into(Outbox(1), nullptr, 0); }};
  for (const auto& call : calls) {
    EXPECT_TRUE(mentions(error_on_another_thread(call), "only the thread that started MPI"));
    EXPECT_EQ(error_of(call), "no error");
  }
}

TEST(Threads, MustTakeTurnsIfSerialized) {
  if (thread_level() != MPI_THREAD_SERIALIZED) GTEST_SKIP() << "needs MPI_THREAD_SERIALIZED";
  ComplexPlan<double> other(MPI_COMM_WORLD, {6, 6});
  const auto run_other = [&] { expect_wave_becomes_spike(other, {1, 2}); };
  std::string meanwhile;
  const auto interrupt = ops::map<Complex>([&](Complex value, const ops::Where&) {
    if (meanwhile.empty()) meanwhile = error_on_another_thread(run_other);
    return value;
  });
  ComplexPlan<double> plan(MPI_COMM_WORLD, {6, 6},
                           {.forward = {.load = {interrupt}}, .threads = 1});
  expect_wave_becomes_spike(plan, {1, 2});
  EXPECT_TRUE(mentions(meanwhile, "two threads call Weft at once"));
  EXPECT_EQ(error_on_another_thread(run_other), "no error");
}

}  // namespace
}  // namespace weft::test
