#include <thread>

#include "routes.hpp"
#include "support/limits.hpp"

namespace weft::test {
namespace {

void expect_both_ways(const Indices& shape, const Options& options) {
  SCOPED_TRACE(to_string(shape));
  const RealCase exact(shape);
  RealPlan<double> plan(MPI_COMM_WORLD, shape, options);
  EXPECT_EQ(plan.report().transport, options.transport);
  auto input = plan.make_input();
  auto own_output = plan.make_output();
  const auto output = options.in_place ? plan.output_view(input.data()) : own_output.view();
  exact.fill(input);
  options.in_place ? plan.forward_in_place(input) : plan.forward(input, output);
  exact.expect_spectrum(output);
  options.in_place ? plan.backward_in_place(input) : plan.backward(output, input);
  exact.expect_field(input, static_cast<double>(shape.product()));
}

TEST_P(OnEachRoute, TransformsUnevenAndEmptyBoxes) { expect_both_ways({7, 2, 10}, options()); }

TEST_P(OnEachRoute, TransformsPencilsInPlace) {
  Options chosen = options();
  chosen.in_place = true;
  chosen.grid = world_size() == 4 ? Indices{2, 2} : Indices{1, world_size()};
  expect_both_ways({7, 5, 11}, chosen);
}

/// Counts the elements of a 3-D array that do not hold `ramp` of their indices, or else sets them.
template <class Ramp>
Index visit_ramp(const Array<Index>& array, bool set, const Ramp& ramp) {
  const auto host = array.to(Device::cpu);
  const Box& box = array.box();
  const Index step = array.layout().strides[2];
  Index wrong = 0;
  for (Index i = box.lower[0]; i < box.upper[0]; ++i) {
    for (Index j = box.lower[1]; j < box.upper[1]; ++j) {
      Index* value = &host(i, j, box.lower[2]);
      for (Index k = box.lower[2], end = box.upper[2]; k < end; ++k, value += step) {
        if (set) *value = ramp(i, j, k);
        wrong += *value != ramp(i, j, k) ? 1 : 0;
      }
    }
  }
  if (set) copy_bytes(array.data(), host.data(), host.size() * sizeof(Index));
  return wrong;
}

// The messages are long enough to be staged in several slices.
TEST_P(OnEachRoute, Transposes) {
  const Indices shape{129, 190, 200};
  const auto ramp = [](Index i, Index j, Index k) { return (i * 190 + j) * 200 + k; };
  TypedRedistribution<Index> plan(
      MPI_COMM_WORLD, Box::of_shape(shape), pencil(shape, {world_size()}, 2, world_rank()),
      pencil(shape, {world_size()}, 0, world_rank(), true), options<ExchangeOptions>());
  const auto input = plan.make_input();
  const auto output = plan.make_output();
  visit_ramp(input, true, ramp);
  plan.start(Direction::forward, input, output);
  plan.finish();
  EXPECT_EQ(visit_ramp(output, false, ramp), 0);
}

TEST_P(OnEachRoute, TransposesInPlaceWithinALimit) {
  const Indices shape{129, 190, 200};
  const auto ramp = [](Index i, Index j, Index k) { return (i * 190 + j) * 200 + k; };
  auto chosen = options<ExchangeOptions>();
  chosen.in_place = true;
  chosen.workspace_limit = shape.product() * sizeof(Index) / world_size() / 2;
  TypedRedistribution<Index> plan(MPI_COMM_WORLD, Box::of_shape(shape),
                                  pencil(shape, {world_size()}, 2, world_rank()),
                                  pencil(shape, {world_size()}, 0, world_rank(), true), chosen);
  EXPECT_LE(plan.workspace_bytes(), chosen.workspace_limit);
  const auto data = plan.make_input();
  visit_ramp(data, true, ramp);
  plan.forward_in_place(data);
  const auto output = plan.make_output();
  copy_bytes(output.data(), data.data(), plan.in_place_bytes());
  EXPECT_EQ(visit_ramp(output, false, ramp), 0);
}

TEST_P(OnEachRoute, TransformsInRoundsAndHalvesAfterALateRanksMistake) {
  const Indices shape{12, 12, 30};
  const RealCase exact(shape);
  Options chosen = options();
  const auto make = [&](std::size_t limit) {
    chosen.workspace_limit = limit;
    return RealPlan<double>(MPI_COMM_WORLD, shape, chosen);
  };
  RealPlan<double> plan = make(least_limit(make));
  auto input = plan.make_input();
  auto output = plan.make_output();
  exact.fill(input);
  const auto call = [&](const Buffer& source) {
    if (world_rank() == 1) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    plan.start(Direction::forward, source, output);
    plan.progress();
    plan.finish();
  };
  const std::string error =
      error_of([&] { call(world_rank() == 1 ? Buffer(nullptr) : Buffer(input)); });
  EXPECT_EQ(error, "the source is a null pointer, but this rank has data");
  call(input);
  exact.expect_spectrum(output);
}

TEST_P(OnEachRoute, FillsAndSumsHalos) {
  TypedHalo<Index> plan(MPI_COMM_WORLD, Box::of_shape({3, 4, 5}), {}, {{2}, {0, 1, 2}},
                        options<ExchangeOptions>());
  const auto ramp = [](Index i, Index j, Index k) {
    return (i + 3) % 3 * 20 + (j + 4) % 4 * 5 + (k + 5) % 5;
  };
  const auto array = plan.make_array();
  plan.interior(array).fill(ramp);
  plan.fill(array);
  EXPECT_EQ(visit_ramp(array, false, ramp), 0);

  array.fill([](auto, auto, auto) { return 1; });
  plan.sum(array);
  Index missing = array.box().count();
  plan.interior(array).for_each([&](Index value, auto, auto, auto) { missing -= value; });
  MPI_Allreduce(MPI_IN_PLACE, &missing, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  EXPECT_EQ(missing, 0);
}

TEST_P(OnEachRoute, FailsOnAllRanksIfOneRunsOutOfMemory) {
  const std::size_t bytes = world_rank() == 1 ? 2 * memory_info().total : 1 << 20;
  try {
    const Workspace workspace(MPI_COMM_WORLD, bytes, Device::gpu, GetParam().transport);
    ADD_FAILURE() << "no error";
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::out_of_memory) << error.what();
  }
  Options chosen = options();
  chosen.workspace = Workspace(MPI_COMM_WORLD, 1 << 20, Device::gpu, chosen.transport);
  expect_both_ways({7, 2, 10}, chosen);
}

}  // namespace
}  // namespace weft::test
