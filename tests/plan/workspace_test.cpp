#include "helpers.hpp"

namespace weft::test {
namespace {

void expect_mean_of_ones(RealPlan<double>& plan) {
  const TestArray field(ElementType::float64, plan.input_layout().size() * 8);
  const TestArray spectrum(ElementType::complex128, plan.output_layout().size() * 16);
  set(plan.input_view(field.data()), constant(1));
  plan.forward(field.buffer(), spectrum.buffer());
  const auto points = static_cast<double>(plan.input_shape().product());
  EXPECT_LT(deviation(plan.output_view(spectrum.data()), spike({0, 0, 0}, points)), 1e-11);
  plan.backward(spectrum.buffer(), field.buffer());
  EXPECT_LT(deviation(plan.input_view(field.data()), constant(points)), 1e-11);
  EXPECT_TRUE(field.guards_intact() && spectrum.guards_intact());
}

TEST(Workspaces, AnExactBufferFullOfNanIsEnough) {
  for (const Indices& grid : all_grids()) {
    RealPlan<double> plan(MPI_COMM_WORLD, {5, 7, 9},
                          on_test_device({.grid = grid, .defer_workspace = true}));
    EXPECT_TRUE(mentions(error_of([&] { expect_mean_of_ones(plan); }), "call set_workspace"));
    const std::size_t bytes = plan.buffer_workspace_bytes();
    const TestArray memory(ElementType::float32, bytes, 1);
    plan.set_workspace(Workspace::wrap(memory.data(), bytes, plan.device()));
    expect_mean_of_ones(plan);
    EXPECT_TRUE(memory.guards_intact());
    EXPECT_TRUE(world_size() == 1 || mentions(plan.report().text(), "travels as messages"));
  }
}

TEST(Workspaces, AnyBufferThatIsOneElementShortIsRefused) {
  if (world_size() != 4) GTEST_SKIP() << "needs four ranks";
  for (const Indices& grid : all_grids()) {
    RealPlan<double> plan(MPI_COMM_WORLD, {5, 7, 9}, on_test_device({.grid = grid}));
    auto field = plan.make_input();
    auto spectrum = plan.make_output();
    const std::size_t missing = world_rank() == 0 ? 1 : 0;
    EXPECT_TRUE(mentions(error_of([&] { plan.forward(field.span().subspan(missing), spectrum); }),
                         "rank 0: the source holds"));
    EXPECT_TRUE(mentions(error_of([&] { plan.forward(field, spectrum.span().subspan(missing)); }),
                         "rank 0: the destination holds"));
    const Workspace small(MPI_COMM_WORLD, plan.workspace_bytes() - missing * sizeof(Complex),
                          plan.device());
    EXPECT_TRUE(mentions(error_of([&] { plan.set_workspace(small); }), "but the plan needs"));
  }
}

TEST(Workspaces, OneThatIsTooSmallIsRefusedAndTheOldOneKept) {
  if (world_size() == 1) GTEST_SKIP() << "one rank may need no workspace";
  RealPlan<double> plan(MPI_COMM_WORLD, {13, 13, 9}, on_test_device());
  const Workspace small(MPI_COMM_WORLD, plan.workspace_bytes() - (is_last_rank() ? 1 : 0),
                        plan.device());
  EXPECT_TRUE(mentions(error_of([&] { plan.set_workspace(small); }), "but the plan needs"));
  const Workspace foreign(MPI_COMM_SELF, 16, plan.device());
  EXPECT_TRUE(mentions(error_of([&] { plan.set_workspace(foreign); }), "but the plan needs"));
  expect_mean_of_ones(plan);
}

TEST(Workspaces, ASourceThatMayBeOverwrittenTakesThePlaceOfOne) {
  const Indices shape{56, 56, 48};
  RealPlan<double> keeps(MPI_COMM_SELF, shape);
  RealPlan<double> spoils(MPI_COMM_SELF, shape, {.overwrite_source = true});
  EXPECT_GT(keeps.workspace_bytes(), 0U);
  EXPECT_EQ(spoils.workspace_bytes(), 0U);
  auto field = spoils.make_input();
  auto spectrum = spoils.make_output();
  set(spectrum, spike({3, 2, 1}, 0.5));
  spoils.backward(spectrum, field);
  const Pattern expected = wave(shape, {3, 2, 1});
  EXPECT_LT(deviation(field, [&](const Indices& at, Index) { return expected(at, 0).real(); }),
            1e-14);
  const Complex* fixed = spectrum.data();
  EXPECT_TRUE(mentions(error_of([&] { spoils.backward(fixed, field); }), "source is read-only"));
}

TEST(Workspaces, APlanOfOneDirectionHasNoneForTheOther) {
  const Indices shape{56, 56, 48};
  RealPlan<double> forward(MPI_COMM_SELF, shape, {.direction = Direction::forward});
  EXPECT_EQ(forward.workspace_bytes(), 0U);
  auto field = forward.make_input();
  auto spectrum = forward.make_output();
  EXPECT_TRUE(mentions(error_of([&] { forward.backward(spectrum, field); }),
                       "made for the forward direction only"));
  RealPlan<double> backward(MPI_COMM_SELF, shape,
                            {.tuning = {Effort::patient}, .direction = Direction::backward});
  EXPECT_EQ(backward.input_shape(), shape);
  EXPECT_TRUE(mentions(error_of([&] { backward.forward(field, spectrum); }),
                       "made for the backward direction only"));
  EXPECT_TRUE(mentions(error_of([&] {
                         Convolution(MPI_COMM_SELF, shape, ElementType::float64, Domain::spectral,
                                     {Scale{2}}, {.direction = Direction::forward});
                       }),
                       "takes no `direction`"));
}

TEST(Workspaces, PlansShareOne) {
  RealPlan<double> large(MPI_COMM_WORLD, {13, 14, 15}, on_test_device({.defer_workspace = true}));
  RealPlan<double> small(MPI_COMM_WORLD, {9, 5, 7}, on_test_device({.defer_workspace = true}));
  const Workspace shared(MPI_COMM_WORLD, std::max(large.workspace_bytes(), small.workspace_bytes()),
                         large.device());
  large.set_workspace(shared);
  small.set_workspace(shared);
  RealPlan<double> third(MPI_COMM_WORLD, {9, 5, 7},
                         on_test_device({.workspace = small.workspace()}));
  EXPECT_EQ(third.workspace().data(), shared.data());
  for (int round = 0; round < 3; ++round) {
    for (auto* plan : {&large, &small, &third}) expect_mean_of_ones(*plan);
  }
}

TEST(Workspaces, ANamedTransportIsNeverReplaced) {
  if (world_size() == 1) GTEST_SKIP() << "needs peers";
  std::vector<std::byte> memory(1 << 16);
  const Options options{.transport = Transport::shared,
                        .workspace = Workspace::wrap(memory.data(), memory.size())};
  EXPECT_TRUE(mentions(error_of([&] {
                         RealPlan<double>(MPI_COMM_WORLD, {5, 7, 9}, options);
                       }),
                       "'shared' needs a Workspace that was made collectively"));
}

}  // namespace
}  // namespace weft::test
