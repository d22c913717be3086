#include "faults/starvation.hpp"

#include "comm/helpers.hpp"
#include "plan/helpers.hpp"
#include "support/folder.hpp"
#include "weft/weft.h"

namespace weft::test {
namespace {

const Indices small_shape{4, 6};
const Box small_space = Box::of_shape(small_shape);

/// Rows, dealt out from the last rank to the first.
Placement reversed_rows() {
  return {.box = split_box(small_shape, {world_size()}, world_size() - 1 - world_rank())};
}

template <class Make, class Check>
void starve_making(const Make& make, const Check& check, Scenario scenario = {}) {
  std::optional<decltype(make())> made;
  scenario.starved = [&] { made.emplace(make()); };
  scenario.after = [&](bool succeeded) {
    if (succeeded) check(*made);
    made.reset();
  };
  starve_at_every_allocation(scenario);
}

void check_wave(ComplexPlan<double>& plan) { expect_wave_becomes_spike(plan, {1, 2}); }

void starve_transform(Options options, const Scenario& scenario = {}) {
  options.threads = 1;
  starve_making([&] { return ComplexPlan<double>(MPI_COMM_WORLD, small_shape, options); },
                check_wave, scenario);
}

TEST(Starvation, OfTheFirstPlan) { starve_transform({}, {.warm_up = false}); }

TEST(Starvation, OfAWorkspaceOnANewCommunicator) {
  MPI_Comm comm = MPI_COMM_NULL;
  starve_at_every_allocation({.before = [&] { MPI_Comm_dup(MPI_COMM_WORLD, &comm); },
                              .starved = [&] { const Workspace workspace(comm, 1000); },
                              .after = [&](bool) { MPI_Comm_free(&comm); }});
}

TEST(Starvation, OfATransformAcrossNodes) {
  const NodesOf nodes(2);
  starve_transform({});
}

TEST(Starvation, OfATunerThatSavesAndRecalls) {
  const TemporaryFolder folder;
  const Tuning tuning{.effort = Effort::measure,
                      .wisdom = folder.path() + "/tuning",
                      .warmup_runs = 0,
                      .timed_runs = 1};
  starve_transform({.tuning = tuning}, {.before = [&] { std::filesystem::remove(tuning.wisdom); }});
  starve_transform({.tuning = tuning});
  EXPECT_EQ(entries_in(folder.path()), world_rank() == 0 ? 2 : 0)
      << "only the file and its lock stay";
}

TEST(Starvation, OfAConvolution) {
  const std::vector<Operation> twice{Scale{2.0 / 24}};
  const Options options{.threads = 1, .transport = Transport::datatype};
  starve_making(
      [&] {
        return Convolution(MPI_COMM_WORLD, small_shape, ElementType::complex128, Domain::spectral,
                           twice, options);
      },
      [](Convolution& plan) {
        const Array<Complex> field(plan.input_layout());
        const Array<Complex> result(plan.output_layout());
        set(field, constant(1));
        plan.execute(field, result);
        EXPECT_LT(deviation(result, constant(2)), 1e-12);
      });
}

TEST(Starvation, OfARedistributionWithTheCallersBoxes) {
  const Placement columns = pencil(small_shape, {world_size()}, 0, world_rank());
  const ExchangeOptions options{.threads = 1, .transport = Transport::p2p};
  starve_making(
      [&] {
        return TypedRedistribution<Complex>(MPI_COMM_WORLD, small_space, reversed_rows(), columns,
                                            options);
      },
      [](TypedRedistribution<Complex>& plan) {
        auto from = plan.make_input();
        auto to = plan.make_output();
        set(from, wave(small_shape, {1, 1}));
        plan.forward(from, to);
        EXPECT_EQ(deviation(to, wave(small_shape, {1, 1})), 0);
      });
}

TEST(Starvation, OfAHalo) {
  const ExchangeOptions options{.threads = 1, .tuning = {.transports = {Transport::pipelined}}};
  starve_making(
      [&] {
        return TypedHalo<double>(MPI_COMM_WORLD, small_space, {}, {{1, 0}, {0}}, options);
      },
      [](TypedHalo<double>& halo) {
        auto array = halo.make_array();
        set(halo.interior(array), constant(5));
        halo.fill(array);
        EXPECT_EQ(deviation(array, constant(5)), 0);
      });
}

TEST(Starvation, OfANewWorkspaceLeavesThePlanUsable) {
  ComplexPlan<double> plan(MPI_COMM_WORLD, small_shape, {.threads = 1});
  const Workspace original = plan.workspace();
  const Workspace other(MPI_COMM_WORLD, plan.workspace_bytes());
  starve_at_every_allocation({.starved = [&] { plan.set_workspace(other); },
                              .after =
                                  [&](bool succeeded) {
                                    check_wave(plan);
                                    if (succeeded) plan.set_workspace(original);
                                  }});
}

TEST(Starvation, OfAReport) {
  if (world_size() > 1) GTEST_SKIP() << "a report is not collective";
  const ComplexPlan<double> plan(MPI_COMM_SELF, small_shape, {.threads = 1});
  const Report whole = plan.report();
  const std::string expected = whole.json() + whole.text();
  const auto report = [&] {
    const Report found = plan.report();
    return std::pair(found.json(), found.text());
  };
  starve_making(report,
                [&](const auto& texts) { EXPECT_EQ(texts.first + texts.second, expected); });
}

TEST(Starvation, OfAGather) {
  const Array<double> part(Layout::dense(*reversed_rows().box));
  set(part, constant(3));
  starve_making([&] { return gather(MPI_COMM_WORLD, part); },
                [](const Array<double>& whole) { EXPECT_EQ(deviation(whole, constant(3)), 0); });
}

TEST(Starvation, OfTheCInterface) {
  weft_plan* plan = nullptr;
  const Error failure(ErrorCode::out_of_memory, "");
  const auto create = [&] {
    const weft_status status =
        weft_create_transform(&plan, MPI_COMM_WORLD, {2, {2, 2}}, WEFT_FLOAT64, nullptr);
    if (status == WEFT_ERROR_OUT_OF_MEMORY) throw Error(failure);
  };
  const auto destroy = [&](bool succeeded) {
    EXPECT_EQ(plan != nullptr, succeeded);
    weft_destroy_plan(plan);
  };
  // The thread keeps the room of its longest message.
  weft_create_transform(&plan, MPI_COMM_WORLD, {2, {2, 2}}, WEFT_OPAQUE, nullptr);
  starve_at_every_allocation({.starved = create, .after = destroy});
}

TEST(Starvation, OfSparseExchanges) {
  // Short messages, and a long one of two fragments.
  std::vector<std::pair<int, std::vector<int>>> pairs;
  const int next = (world_rank() + 1) % world_size();
  pairs.assign(3, {next, std::vector<int>(500, 1)});
  pairs.emplace_back(next, std::vector<int>(300000, 1));
  for (const auto algorithm : {SparseAlgorithm::nbx, SparseAlgorithm::pcx, SparseAlgorithm::rsx}) {
    const auto exchange_twice = [&] {
      SparseAlltoall alltoall(MPI_COMM_WORLD, algorithm);
      std::vector<int> received;
      alltoall.exchange(pairs, received);
      alltoall.exchange(pairs, [&](int /*source*/, std::size_t count) {
        received.resize(received.size() + count);
        return std::span(received).last(count);
      });
      return received;
    };
    starve_making(exchange_twice, [](const std::vector<int>& received) {
      EXPECT_EQ(std::count(received.begin(), received.end(), 1), 603000);
    });
  }
}

}  // namespace
}  // namespace weft::test
