#include "helpers.hpp"

namespace weft::test {
namespace {

int exchanges_of(const PlanBase& plan) { return plan.report().programs[0].exchanges; }

void expect_wave_transform(ComplexPlan<double>& plan, const Indices& k) {
  const Indices& shape = plan.input_shape();
  const auto points = static_cast<double>(shape.product());
  auto field = plan.make_input();
  auto spectrum = plan.make_output();
  set(field, wave(shape, k));
  plan.forward(field, spectrum);
  EXPECT_LT(deviation(spectrum, spike(k, points)), 1e-14 * points);
}

TEST(Layouts, SplitsMoveOnToTheNextAxis) {
  for (const Indices& grid : all_grids()) {
    const RealPlan<float> plan(MPI_COMM_WORLD, {9, 7, 10}, {.grid = grid});
    EXPECT_EQ(plan.input_box(), split_box({9, 7, 10}, grid, world_rank()));
    EXPECT_EQ(plan.output_box(), split_box({9, 7, 6}, {1, grid[0], grid[1]}, world_rank()));
    EXPECT_EQ(plan.output_layout().strides, Layout::dense(plan.output_box()).strides);
  }
}

TEST(Layouts, FftwsSplitFillsBlocksUntilNothingIsLeft) {
  for (int rank = 0; rank < 4; ++rank) {
    constexpr Index starts[] = {0, 2, 4, 5, 5};
    EXPECT_EQ(split_box({5}, {4}, rank, SplitRule::fftw),
              (Box{{starts[rank]}, {starts[rank + 1]}}));
  }
  for (const Indices& grid : all_grids()) {
    ComplexPlan<double> plan(MPI_COMM_WORLD, {9, 7, 10},
                             on_test_device({.grid = grid, .split_rule = SplitRule::fftw}));
    const auto box = [](const Indices& on) {
      return split_box({9, 7, 10}, on, world_rank(), SplitRule::fftw);
    };
    EXPECT_EQ(plan.input_box(), box(grid));
    EXPECT_EQ(plan.output_box(), box({1, grid[0], grid[1]}));
    EXPECT_EQ(exchanges_of(plan), (grid[0] > 1 ? 1 : 0) + (grid[1] > 1 ? 1 : 0));
    expect_wave_transform(plan, {3, 2, 1});
  }
}

TEST(Layouts, AreKnownWithoutThePlanUnlessTuningMayChangeThem) {
  constexpr Index n = Index{1} << 16;
  Options options{.in_place = true, .grid = {world_size()}, .tuning = {Effort::measure}};
  const Layouts huge = plan_layouts(MPI_COMM_WORLD, {n, n, n}, ElementType::float32, options);
  EXPECT_EQ(huge.input.box, split_box({n, n, n}, huge.grid, world_rank()));
  EXPECT_EQ(huge.input_bytes, huge.input.box.extent(0) * n * (n + 2) * sizeof(float));
  if (world_size() == 1) return;
  options.grid = {};
  const auto open = [&] { plan_layouts(MPI_COMM_WORLD, {8, 8, 8}, ElementType::float32, options); };
  EXPECT_TRUE(mentions(error_of(open), "give a grid"));
}

TEST(Layouts, TheOutputCanBeLikeTheInputOrLikeAnotherPlans) {
  ComplexPlan<double> alike(MPI_COMM_WORLD, {14, 6, 5},
                            on_test_device({.output_layout = OutputLayout::like_input}));
  EXPECT_TRUE(alike.output_layout().matches(alike.input_layout()));
  expect_wave_transform(alike, {3, 2, 1});
  ComplexPlan<double> other(
      MPI_COMM_WORLD, {14, 6, 5},
      on_test_device({.output = alike.output_layout(), .grid = {1, world_size()}}));
  EXPECT_TRUE(other.output_layout().matches(alike.output_layout()));
  expect_wave_transform(other, {3, 2, 1});
}

TEST(Layouts, ACartesianCommunicatorGivesTheGrid) {
  for (int dimensions = 1; dimensions <= 3; ++dimensions) {
    std::vector<int> grid(dimensions, 0);
    const std::vector<int> periodic(dimensions, 0);
    MPI_Dims_create(world_size(), dimensions, grid.data());
    MPI_Comm cartesian = MPI_COMM_NULL;
    MPI_Cart_create(MPI_COMM_WORLD, dimensions, grid.data(), periodic.data(), 0, &cartesian);
    ComplexPlan<double> plan(cartesian, {6, 7, 8}, on_test_device());
    MPI_Comm_free(&cartesian);
    EXPECT_EQ(plan.input_box(), split_box({6, 7, 8}, grid, world_rank()));
    expect_wave_transform(plan, {1, 2, 3});
  }
}

TEST(Layouts, ThreeUnevenBoxes) {
  if (world_size() < 3) GTEST_SKIP() << "needs 3 ranks";
  const Box boxes[] = {{{0, 0}, {2, 2}}, {{2, 0}, {4, 2}}, {{0, 2}, {4, 4}}, {}};
  const Placement mine{.box = boxes[std::min(world_rank(), 3)]};
  ComplexPlan<double> plan(MPI_COMM_WORLD, {4, 4}, on_test_device({.input = mine, .output = mine}));
  expect_wave_transform(plan, {1, 3});
}

TEST(Layouts, GivenBoxesTakeTheFewestExchanges) {
  if (world_size() != 8) GTEST_SKIP() << "needs 8 ranks";
  const Indices shape{16, 16, 16};
  const auto on = [&](const Indices& grid) {
    return Placement{.box = split_box(shape, grid, world_rank())};
  };
  const std::pair<Options, int> cases[] = {
      {{.input = on({8}), .output = on({1, 8})}, 1},
      {{.input = on({1, 2, 4})}, 1},
      {{.input = on({2, 4}), .output = on({1, 1, 8})}, 1},
      {{.input = on({2, 4}), .output = on({2, 4})}, 2},
      {{.input = on({2, 2, 2}), .output = on({2, 2, 2})}, 3},
      {{.input = on({2, 2, 2}), .output = on({2, 2, 2}), .first_slab = false, .last_slab = false},
       4},
      {{.input = on({2, 2, 2}), .output = on({2, 2, 2}), .middle_ranks = 1}, 2}};
  for (const auto& [options, exchanges] : cases) {
    ComplexPlan<double> plan(MPI_COMM_WORLD, shape, on_test_device(options));
    EXPECT_EQ(exchanges_of(plan), exchanges) << plan.report().text();
    expect_wave_transform(plan, {1, 2, 3});
  }
}

TEST(Layouts, AnUntransformedAxisCanStayWhole) {
  ComplexPlan<double> plan(
      MPI_COMM_WORLD, {9, 12, 10},
      on_test_device({.kinds = {Kind::none, Kind::fft, Kind::fft}, .whole_axes = {0}}));
  EXPECT_TRUE(plan.input_box().empty() || plan.input_box().extent(0) == 9);
  EXPECT_TRUE(plan.output_box().empty() || plan.output_box().extent(0) == 9);
  auto field = plan.make_input();
  auto spectrum = plan.make_output();
  set(field, wave({9, 12, 10}, {0, 5, 7}));
  plan.forward(field, spectrum);
  EXPECT_LT(deviation(spectrum, [](auto& at, Index) { return at[1] == 5 && at[2] == 7 ? 120 : 0; }),
            1e-12);
}

TEST(Layouts, ALongAxisIsSharedInNaturalOrder) {
  ComplexPlan<double> plan(MPI_COMM_WORLD, {30030}, on_test_device());
  EXPECT_EQ(plan.output_box(), split_box({30030}, {world_size()}, world_rank()));
  EXPECT_LE(plan.report().largest_stage_bytes, 1.1 * 30030 * 16 / world_size());
  expect_wave_transform(plan, {12345});
}

TEST(Layouts, ALongRealAxisIsSharedToo) {
  const std::array<Index, 3> cases[] = {{1040, 1040, 1040}, {1053, 1053, 1053}, {1040, 700, 600}};
  for (const auto& [length, samples, modes] : cases) {
    RealPlan<double> plan(MPI_COMM_WORLD, {length},
                          on_test_device({.modes = {modes}, .samples = {samples}}));
    EXPECT_TRUE(world_size() < 3 || mentions(plan.report().text(), "rows of"));
    for (const bool forward : {true, false}) {
      const Layout& from = forward ? plan.input_layout() : plan.output_layout();
      const Layout& to = forward ? plan.output_layout() : plan.input_layout();
      const ElementType types[] = {ElementType::float64, ElementType::complex128};
      const Field given = random_field({1, forward ? samples : modes / 2 + 1}, !forward, 5);
      const Field expected = transform_axis(given, 1, {Kind::rfft, length, samples, modes},
                                            forward ? Direction::forward : Direction::backward);
      TestArray source(types[!forward], from.size() * size_of(types[!forward]));
      const TestArray target(types[forward], to.size() * size_of(types[forward]));
      source.write(given, from);
      forward ? plan.forward(source.buffer(), target.buffer())
              : plan.backward(source.buffer(), target.buffer());
      EXPECT_LE(relative_error(target.squared_error(expected, to, types[forward]), expected),
                1e-15);
      EXPECT_TRUE(target.guards_intact());
    }
  }
}

TEST(Batches, OverlappingFramesCanBeReadButNotWritten) {
  RealPlan<double> plan(MPI_COMM_SELF, {16},
                        on_test_device({.batch = 5, .input = {.batch_stride = 4}}));
  ASSERT_EQ(plan.input_layout().size(), 32);
  const Array<double> signal(Layout::dense(Box::of_shape({32})), plan.device());
  auto spectra = plan.make_output();
  set(signal, wave({16}, {1}));
  plan.forward(signal.span(), spectra);
  EXPECT_LT(deviation(spectra,
                      [](auto& at, Index frame) {
                        return at[0] == 1 ? std::polar(8.0, two_pi * static_cast<double>(frame) / 4)
                                          : 0;
                      }),
            1e-13);
  EXPECT_TRUE(
      mentions(error_of([&] { plan.backward(spectra, signal.span()); }), "elements overlap"));
}

TEST(Batches, SeparateArraysTravelInOneMessagePerPeer) {
  const Placement separate{.separate = true};
  ComplexPlan<double> plan(MPI_COMM_WORLD, {13, 13, 4},
                           on_test_device({.batch = 3,
                                           .input = separate,
                                           .output = separate,
                                           .grid = {world_size()},
                                           .transport = Transport::alltoall}));
  std::vector<Array<Complex>> fields;
  std::vector<Array<Complex>> spectra;
  for (Index entry = 0; entry < 3; ++entry) {
    set(fields.emplace_back(Layout::dense(plan.input_box()), plan.device()),
        wave({13, 13, 4}, {entry, 2, 3}));
    spectra.emplace_back(Layout::dense(plan.output_box()), plan.device());
  }
  const std::vector<Buffer> inputs(fields.begin(), fields.end());
  const std::vector<Buffer> outputs(spectra.begin(), spectra.end());
  plan.forward(inputs, outputs);
  for (Index entry = 0; entry < 3; ++entry) {
    EXPECT_LT(deviation(spectra[entry], spike({entry, 2, 3}, 676)), 1e-11);
  }
  int messages = 0;
  const Report report = plan.report();
  for (const StepReport& step : report.programs[0].steps) messages += step.messages;
  EXPECT_EQ(messages, world_size() - 1);
  EXPECT_TRUE(mentions(error_of([&] { plan.forward(fields[0], outputs); }), "a list of 3 arrays"));
}

TEST(Batches, WholeTransformsSplitOverRanksNeedNoExchange) {
  const RealPlan<float> plan(MPI_COMM_WORLD, {6, 4}, {.batch = 9, .split_batch = true});
  const Box share = split_box({9}, {world_size()}, world_rank());
  EXPECT_EQ(plan.output_layout().first_batch, share.lower[0]);
  EXPECT_EQ(plan.output_layout().batch, share.extent(0));
  EXPECT_EQ(exchanges_of(plan), 0);
}

}  // namespace
}  // namespace weft::test
