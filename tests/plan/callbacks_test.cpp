#include <atomic>
#include <numeric>
#include <stdexcept>

#include "helpers.hpp"

namespace weft::test {
namespace {

TEST(Callbacks, AStoreSeesEachIndexOnceAtAnAwkwardLength) {
  const Indices shape{6, 5, 131};
  for (const Transport transport : {Transport::automatic, Transport::pipelined}) {
    std::vector<int> seen(shape.product());
    const auto store = ops::map<Complex>([](Complex value, const ops::Where& at) {
      ++at.user_data<int>()[(at[0] * 5 + at[1]) * 131 + at[2]];
      return value * static_cast<double>(at[2]) / 3930.0;
    });
    ComplexPlan<double> plan(MPI_COMM_WORLD, shape,
                             {.forward = {.store = {store}}, .transport = transport});
    auto field = plan.make_input();
    auto spectrum = plan.make_output();
    set(field, wave(shape, {1, 2, 3}));
    plan.forward(field, spectrum, {.user_data = seen.data()});
    plan.backward(spectrum, field);
    EXPECT_LT(deviation(field,
                        [&](auto& at, Index) {
                          return 3.0 * wave(shape, {1, 2, 3})(at, 0);
                        }),
              1e-12);
    MPI_Allreduce(MPI_IN_PLACE, seen.data(), 3930, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    EXPECT_EQ(std::count(seen.begin(), seen.end(), 1), 3930);
  }
}

TEST(Callbacks, ALoadGetsTheCallersIndicesAndOffsets) {
  for (const Indices& shape : {Indices{6, 7}, Indices{2048}}) {
    const Indices origin = Indices::filled(shape.size(), -3);
    const Indices k = Indices::filled(shape.size(), 2);
    const auto load =
        ops::map<std::int64_t, Complex>([&](std::int64_t offset, const ops::Where& at) {
          Indices point;
          for (int axis = 0; axis < at.dimensions(); ++axis) point.push_back(at[axis] + 3);
          return offset == at.offset() ? wave(shape, k)(point, 0) * static_cast<double>(at.batch())
                                       : 1e9;
        });
    ComplexPlan<double> plan(MPI_COMM_WORLD, shape,
                             {.batch = 2,
                              .origin = origin,
                              .forward = {{load}, {ops::squared_magnitude()}},
                              .transport = Transport::pipelined});
    auto offsets = plan.make_input_of<std::int64_t>();
    auto power = plan.make_output_of<double>();
    std::iota(offsets.span().begin(), offsets.span().end(), 0);
    plan.forward(offsets, power);
    const double peak = std::pow(shape.product(), 2);
    EXPECT_LT(deviation(power,
                        [&](auto& at, Index entry) {
                          return spike(Indices::filled(shape.size(), -1),
                                       peak * static_cast<double>(entry))(at, 0);
                        }),
              1e-14 * peak);
  }
}

TEST(Callbacks, OneThatThrowsLeavesNoRankWaiting) {
  std::atomic<bool> broken = true;
  const auto load = ops::map<Complex>([&](Complex value, const ops::Where& at) {
    if (broken && at[0] == 3) throw std::runtime_error("bad sample");
    return value;
  });
  for (const Transport transport : {Transport::shared, Transport::alltoall}) {
    ComplexPlan<double> plan(MPI_COMM_WORLD, {8, 8, 8},
                             {.forward = {.load = {load}}, .transport = transport});
    auto field = plan.make_input();
    auto spectrum = plan.make_output();
    set(field, constant(1));
    broken = true;
    EXPECT_TRUE(mentions(error_of([&] { plan.forward(field, spectrum); }), "bad sample"));
    broken = false;
    plan.forward(field, spectrum);
    EXPECT_LT(deviation(spectrum, spike({0, 0, 0}, 512)), 1e-12);
  }
}

TEST(ReadyMade, CentringMovesFrequencyZeroToTheMiddleAndBack) {
  ComplexPlan<double> plan(MPI_COMM_WORLD, {6, 7},
                           on_test_device({.norm = Norm::forward,
                                           .forward = {.load = {ops::centre()}},
                                           .backward = {.store = {ops::centre()}}}));
  auto field = plan.make_input();
  auto spectrum = plan.make_output();
  set(field, wave({6, 7}, {1, 2}));
  plan.forward(field, spectrum);
  EXPECT_LT(deviation(spectrum, spike({4, 5}, 1)), 1e-14);
  plan.backward(spectrum, field);
  EXPECT_LT(deviation(field, wave({6, 7}, {1, 2})), 1e-14);
}

TEST(ReadyMade, PowerIsSummedOverGroupsHoweverTheWorkIsSplit) {
  for (const bool split_batch : {false, true}) {
    RealPlan<double> plan(
        MPI_COMM_WORLD, {4, 6},
        on_test_device({.batch = 12,
                        .split_batch = split_batch,
                        .forward = {{ops::convert<std::uint8_t>(128)},
                                    {ops::squared_magnitude(), ops::sum_batch(4, true)}}}));
    auto samples = plan.make_input_of<std::uint8_t>();
    auto power = plan.make_output_of<double>();
    set(samples, [](auto&, Index entry) { return 129 + static_cast<double>(Index{entry / 4}); });
    plan.forward(samples, power);
    plan.forward(samples, power);
    EXPECT_LT(deviation(power,
                        [](auto& at, Index group) {
                          return spike({0, 0}, 2 * 4 * std::pow(24 * (group + 1), 2))(at, 0);
                        }),
              1e-9);
  }
}

TEST(Convolutions, FieldsInAndOtherFieldsOut) {
  using Fields = std::array<double, 3>;
  const auto product = ops::fields<double, 3, 1>(
      [](const Fields& f, const ops::Where&) { return std::array{f[0] * f[1] * f[2]}; });
  const Placement bricks{
      .box = split_box({8, 8, 5}, all_grids()[all_grids().size() / 2], world_rank())};
  for (const Placement& placement : {Placement{}, bricks}) {
    Convolution plan(MPI_COMM_WORLD, {12, 12, 12}, ElementType::float64, Domain::physical,
                     {product},
                     {.norm = Norm::forward, .modes = {8, 8, 8}, .batch = 3, .output = placement});
    auto modes = plan.make_input_of<Complex>();
    auto result = plan.make_output_of<Complex>();
    EXPECT_EQ(plan.output_layout().batch, 1);
    // cos(3z) × cos(3z) × 4 has the mean 2, and a wave that the truncation removes.
    set(modes, [](auto& at, Index field) {
      return (field < 2 ? spike({0, 0, 3}, 0.5) : spike({0, 0, 0}, 4))(at, 0);
    });
    plan.execute(modes, result);
    EXPECT_LT(deviation(result, spike({0, 0, 0}, 2)), 1e-14);
  }
}

TEST(Convolutions, WholeLinesAlongAnUntransformedAxis) {
  for (int axis = 0; axis < 3; ++axis) {
    const auto running_sum =
        ops::lines<Complex>(axis, [](ops::Line<Complex> line, const ops::Where&) {
          for (Index i = 1; i < line.size(); ++i) line[i] += line[i - 1];
        });
    std::vector kinds(3, Kind::fft);
    kinds[axis] = Kind::none;
    for (const Indices& grid : all_grids()) {
      Convolution plan(MPI_COMM_WORLD, {6, 7, 8}, ElementType::complex128, Domain::spectral,
                       {running_sum}, {.kinds = kinds, .norm = Norm::backward, .grid = grid});
      auto field = plan.make_input_of<Complex>();
      auto result = plan.make_output_of<Complex>();
      Indices k{1, 2, 3};
      k[axis] = 0;
      set(field, wave({6, 7, 8}, k));
      plan.execute(field, result);
      EXPECT_LT(deviation(result,
                          [&](auto& at, Index) {
                            return wave({6, 7, 8}, k)(at, 0) * static_cast<double>(at[axis] + 1);
                          }),
                1e-13);
    }
  }
}

TEST(Convolutions, AnArrayOfFactorsLiesAsTheMiddleLayoutSays) {
  const Indices shape{6, 9, 8};
  const Array<double> factors(RealPlan<double>(MPI_COMM_WORLD, shape).output_layout(),
                              test_device());
  factors.fill([](Index, Index, Index k) { return static_cast<double>(k); });
  Convolution plan(MPI_COMM_WORLD, shape, ElementType::float64, Domain::spectral,
                   {ops::multiply(factors.data())}, on_test_device({.norm = Norm::ortho}));
  EXPECT_TRUE(plan.middle_layout().matches(factors.layout()));
  EXPECT_TRUE(plan.report().grid.size() > 1 || world_size() == 1 ||
              plan.workspace_bytes() <=
                  RealPlan<double>(MPI_COMM_WORLD, shape, on_test_device()).workspace_bytes());
  auto field = plan.make_input_of<double>();
  auto result = plan.make_output_of<double>();
  set(field, wave(shape, {1, 2, 3}));
  plan.execute(field, result);
  EXPECT_LT(deviation(result,
                      [&](auto& at, Index) {
                        return 3 * wave(shape, {1, 2, 3})(at, 0).real();
                      }),
            1e-13);
}

}  // namespace
}  // namespace weft::test
