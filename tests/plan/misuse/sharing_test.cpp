#include <cstring>
#include <thread>

#include "plan/helpers.hpp"

// Plans that share a workspace, a communicator or a layout.

namespace weft::test {
namespace {

TEST(SharedWorkspace, IsRefusedWhileACallIsUnderWay) {
  if (world_size() == 1) GTEST_SKIP() << "one rank needs no workspace";
  const Indices shape{16, 16};
  std::vector<std::byte> memory(1 << 16);
  for (const bool wrapped : {false, true}) {
    const Workspace first = wrapped ? Workspace::wrap(memory.data(), memory.size())
                                    : Workspace(MPI_COMM_WORLD, memory.size());
    const Workspace second = wrapped ? Workspace::wrap(memory.data(), memory.size()) : first;
    TypedRedistribution<Complex> transpose(MPI_COMM_WORLD, Box::of_shape(shape), {},
                                           pencil(shape, {world_size()}, 0, world_rank()),
                                           {.workspace = first});
    ComplexPlan<double> plan(MPI_COMM_WORLD, shape, {.workspace = second});
    const auto rows = transpose.make_input();
    const auto columns = transpose.make_output();
    set(rows, wave(shape, {1, 2}));
    transpose.start(Direction::forward, rows, columns);
    EXPECT_TRUE(mentions(error_of([&] { expect_wave_becomes_spike(plan, {3, 4}); }), "in use"));
    transpose.finish();
    EXPECT_EQ(deviation(columns, wave(shape, {1, 2})), 0);
    expect_wave_becomes_spike(plan, {3, 4});
  }
}

TEST(SharedWorkspace, MayBeOverwrittenAsSoonAsACallReturns) {
  const Indices shape{8, 8, 8};
  // The last rank is still reading when the others have finished.
  const auto dawdle = ops::runs<Complex>([](const weft::Run& run) {
    if (is_last_rank()) std::this_thread::sleep_for(std::chrono::microseconds(50));
    for (Index i = 0; i < run.count; ++i) {
      static_cast<Complex*>(run.output)[i * run.output_stride] =
          static_cast<const Complex*>(run.input)[i * run.input_stride];
    }
  });
  ComplexPlan<double> plan(MPI_COMM_WORLD, shape,
                           {.batch = 16, .forward = {.store = {dawdle}}, .threads = 1});
  const auto field = plan.make_input();
  const auto spectrum = plan.make_output();
  set(field, wave(shape, {1, 7, 2}));
  void* memory = nullptr;
  for (int call = 0; call < 3; ++call) {
    plan.forward(field, spectrum);
    if (call == 0) memory = plan.workspace().data();
    if (plan.workspace_bytes() > 0) std::memset(memory, 0x7f, plan.workspace_bytes());
    EXPECT_LT(deviation(spectrum, spike({1, 7, 2}, 512)), 1e-12);
  }
}

TEST(OnePlan, CannotBeCalledFromItsOwnCallback) {
  std::function<void()> again;
  const auto recurse = ops::map<Complex>([&](Complex value, const ops::Where&) {
    again();
    return value;
  });
  ComplexPlan<double> plan(MPI_COMM_WORLD, {4, 4}, {.forward = {.load = {recurse}}, .threads = 1});
  again = [&] { expect_wave_becomes_spike(plan, {0, 0}); };
  EXPECT_TRUE(mentions(error_of(again), "in the middle of another call"));
}

TEST(Tuner, KeepsTheGridThatAnArrayOfFactorsLiesIn) {
  const Indices shape{16, 64, 64};
  const Tuning tuning{.effort = Effort::measure, .warmup_runs = 0, .timed_runs = 1};
  const RealPlan<double> plain(MPI_COMM_WORLD, shape);
  const Array<double> factors(plain.output_layout());
  const Convolution filter(MPI_COMM_WORLD, shape, ElementType::float64, Domain::spectral,
                           {ops::multiply(factors.data())}, {.threads = 1, .tuning = tuning});
  EXPECT_TRUE(mentions(filter.report().text(), "tuned over 1 candidate:"));
  EXPECT_EQ(filter.middle_layout().box, plain.output_box());

  Options options{.threads = 1, .tuning = tuning};
  if (is_last_rank()) options.input.strides = plain.input_layout().strides;
  const RealPlan<double> strided(MPI_COMM_WORLD, shape, options);
  EXPECT_TRUE(mentions(strided.report().text(), "tuned over 1 candidate:"));
}

TEST(Halo, TakesTheLayoutOfATransform) {
  const Indices shape{8, 6, 5};
  for (const Options& options :
       {Options{}, Options{.batch = 2, .in_place = true}, Options{.input = {.order = {2, 0, 1}}}}) {
    const RealPlan<double> plan(MPI_COMM_WORLD, shape, options);
    TypedHalo<double> halo(MPI_COMM_WORLD, Box::of_shape(shape), plan.input_layout(),
                           {{2}, {0, 1, 2}}, {.batch = options.batch});
    EXPECT_EQ(halo.input_layout().order(), plan.input_layout().order());
    const auto array = halo.make_array();
    set(halo.interior(array), constant(3));
    halo.fill(array);
    EXPECT_EQ(deviation(array, constant(3)), 0);
  }
}

}  // namespace
}  // namespace weft::test
