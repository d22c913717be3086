#include <chrono>
#include <thread>

#include "helpers.hpp"

namespace weft::test {
namespace {

TEST(KnownValues, AWaveOnAnUnevenSplitOfEveryGrid) {
  for (const Indices& grid : all_grids()) {
    ComplexPlan<double> plan(MPI_COMM_WORLD, {7, 5, 11}, on_test_device({.grid = grid}));
    expect_wave_becomes_spike(plan, {1, 2, 3});
  }
}

TEST(KnownValues, EmptyRanksPassNullPointers) {
  RealPlan<double> plan(MPI_COMM_WORLD, {2, 2, 3}, on_test_device());
  auto field = plan.make_input();
  auto spectrum = plan.make_output();
  set(field, constant(1));
  EXPECT_EQ(field.data() == nullptr, plan.input_box().empty());
  plan.forward(field.data(), spectrum.data());
  EXPECT_LT(deviation(spectrum, spike({0, 0, 0}, 12)), 1e-14);
}

TEST(KnownValues, EmptyRanksStartWhereTheAxisEnds) {
  const ComplexPlan<float> plan(MPI_COMM_WORLD, {2}, on_test_device());
  EXPECT_EQ(plan.input_box().lower[0], std::min(world_rank(), 2));
}

TEST(KnownValues, AxesOfLengthOneWithTuning) {
  const std::pair<Indices, Indices> cases[] = {{{8, 8, 1}, {3, 5, 0}},
                                               {{8, 1, 8}, {3, 0, 5}},
                                               {{1, 8, 8}, {0, 3, 5}},
                                               {{1, 1, 1}, {0, 0, 0}}};
  for (const auto& [shape, k] : cases) {
    const Tuning quick{.effort = Effort::measure, .warmup_runs = 0, .timed_runs = 1};
    ComplexPlan<double> plan(MPI_COMM_WORLD, shape, on_test_device({.tuning = quick}));
    expect_wave_becomes_spike(plan, k);
  }
}

TEST(KnownValues, CallsInARowWithOneSlowRank) {
  RealPlan<double> plan(MPI_COMM_WORLD, {16, 16, 16}, on_test_device());
  auto field = plan.make_input();
  auto spectrum = plan.make_output();
  for (Index call = 0; call < 50; ++call) {
    const Indices k{call % 16, call / 4, 1 + call % 7};
    set(field, wave({16, 16, 16}, k));
    if (call % world_size() == world_rank())
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    plan.forward(field, spectrum);
    EXPECT_LT(deviation(spectrum, spike(k, 2048)), 1e-11);
  }
}

TEST(KnownValues, TheInverseKeepsItsSpectrum) {
  RealPlan<double> plan(MPI_COMM_WORLD, {6, 4, 8}, on_test_device());
  auto field = plan.make_input();
  auto spectrum = plan.make_output();
  set(spectrum, spike({1, 1, 1}, 0.5));
  const auto bits = [&] {
    const auto copy = spectrum.to(Device::cpu);
    const auto bytes = std::as_bytes(copy.span());
    return std::vector(bytes.begin(), bytes.end());
  };
  const auto before = bits();
  for (int call = 0; call < 2; ++call) {
    plan.backward(spectrum, field);
    EXPECT_EQ(bits(), before);
    EXPECT_LT(deviation(field,
                        [](auto& point, Index) {
                          return wave({6, 4, 8}, {1, 1, 1})(point, 0).real();
                        }),
              1e-14);
  }
}

TEST(KnownValues, TheInverseIgnoresAnImaginaryNyquistModeOnEveryEngine) {
  const auto ranks = capabilities(MPI_COMM_WORLD, {.device = test_device()});
  for (const auto& engine : ranks[0].engines) {
    if (engine.device != test_device() || !engine.obstacle.empty()) continue;
    RealPlan<double> plan(MPI_COMM_WORLD, {8}, on_test_device({.engine = engine.name}));
    auto field = plan.make_input();
    auto spectrum = plan.make_output();
    spectrum.fill([](Index k) { return Complex(0, k == 4 ? 1 : 0); });
    set(field, constant(7));
    plan.backward(spectrum, field);
    EXPECT_EQ(deviation(field, constant(0)), 0) << name_of(engine.name);
  }
}

TEST(KnownValues, APlanBeyond32Bits) {
  if (world_size() > 1) GTEST_SKIP() << "the values are those of one rank";
  const RealPlan<float> plan(MPI_COMM_WORLD, {840, 840, 840},
                             on_test_device({.defer_workspace = true}));
  EXPECT_EQ(plan.output_layout().size(), 297057600);
  EXPECT_EQ(plan.in_place_bytes(), 2376460800U);
}

TEST(KnownValues, InPlaceRealLengthsWithPoisonedPadding) {
  for (const Index length : {5, 4}) {
    RealPlan<double> plan(MPI_COMM_WORLD, {4, 3, length}, on_test_device({.in_place = true}));
    EXPECT_EQ(plan.input_layout().strides[1], 6);
    const TestArray memory(ElementType::float64, plan.in_place_size() * sizeof(double));
    set(plan.input_view(memory.data()), spike({0, 0, 0}, 1));
    plan.forward_in_place(memory.buffer());
    EXPECT_LT(deviation(plan.output_view(memory.data()), constant(1)), 1e-15);
    plan.backward_in_place(memory.buffer());
    EXPECT_LT(deviation(plan.input_view(memory.data()),
                        spike({0, 0, 0}, 12.0 * static_cast<double>(length))),
              1e-13);
    EXPECT_TRUE(memory.guards_intact());
  }
}

TEST(KnownValues, HalfSpectrumWeightsGiveParseval) {
  RealPlan<double> plan(MPI_COMM_WORLD, {4, 4, 8}, on_test_device());
  auto field = plan.make_input();
  auto spectrum = plan.make_output();
  field.fill([](Index, Index, Index k) {
    return std::cos(two_pi * static_cast<double>(k) / 8) + (k % 2 == 0 ? 1 : -1);
  });
  plan.forward(field, spectrum);
  EXPECT_LT(deviation(spectrum,
                      [](auto& at, Index) {
                        return spike({0, 0, 1}, 64)(at, 0) + spike({0, 0, 4}, 128)(at, 0);
                      }),
            1e-12);
  const std::vector<double> weights = plan.weights(2);
  double energy = 0;
  spectrum.for_each([&](Complex value, Index, Index, Index k) {
    energy += weights[k - plan.output_box().lower[2]] * std::norm(value) / 128;
  });
  MPI_Allreduce(MPI_IN_PLACE, &energy, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  EXPECT_NEAR(energy, 192, 1e-11);
}

TEST(KnownValues, WavenumbersCountPeriods) {
  const Plan plan(
      MPI_COMM_SELF, {4, 5, 2, 2, 2, 5}, ElementType::float64,
      {.kinds = {Kind::fft, Kind::fft, Kind::dct2, Kind::dst2, Kind::dct4, Kind::rfft}});
  const std::vector<std::vector<double>> expected{{0, 1, -2, -1}, {0, 1, 2, -2, -1}, {0, 0.5},
                                                  {0.5, 1},       {0.25, 0.75},      {0, 1, 2}};
  for (int axis = 0; axis < 6; ++axis) EXPECT_EQ(plan.wavenumbers(axis), expected[axis]);
  EXPECT_EQ(plan.weights(5), (std::vector<double>{1, 2, 2}));
}

TEST(KnownValues, ABatchThatIsOnlyAlignedAsReals) {
  RealPlan<float> plan(MPI_COMM_WORLD, {5, 5, 5}, on_test_device({.batch = 2}));
  for (const int shift : {0, 1}) {
    const TestArray field(ElementType::float32, plan.input_layout().size() * 4, shift);
    const TestArray spectrum(ElementType::complex64, plan.output_layout().size() * 8, shift);
    set(plan.input_view(field.data()),
        [](auto&, Index entry) { return static_cast<double>(entry + 1); });
    plan.forward(field.buffer(), spectrum.buffer());
    EXPECT_LT(deviation(plan.output_view(spectrum.data()),
                        [](auto& at, Index entry) {
                          return spike({0, 0, 0}, 125.0 * static_cast<double>(entry + 1))(at, 0);
                        }),
              1e-4);
  }
}

TEST(KnownValues, RoundTripFactorsOfCosineAndSineKinds) {
  for (int number = static_cast<int>(Kind::dct1); number <= static_cast<int>(Kind::dst4);
       ++number) {
    const auto kind = static_cast<Kind>(number);
    const double factor = kind == Kind::dct1 ? 192 : kind == Kind::dst1 ? 960 : 480;
    RealToRealPlan<double> plan(MPI_COMM_WORLD, {5, 4, 3}, on_test_device({.kinds = {kind}}));
    auto field = plan.make_input();
    auto spectrum = plan.make_output();
    set(field, spike({1, 2, 1}, 1));
    plan.forward(field, spectrum);
    plan.backward(spectrum, field);
    EXPECT_LT(deviation(field, spike({1, 2, 1}, factor)), 1e-12) << name_of(kind);
  }
}

TEST(KnownValues, PaddingRemovesAliases) {
  const std::tuple<Indices, Indices, Indices> cases[] = {{{12, 12, 12}, {8, 8, 8}, {3, 0, 0}},
                                                         {{12288}, {8192}, {3072}}};
  for (const auto& [shape, modes, k] : cases) {
    RealPlan<double> plan(MPI_COMM_WORLD, shape,
                          on_test_device({.norm = Norm::forward, .modes = modes}));
    auto field = plan.make_input();
    auto spectrum = plan.make_output();
    set(field,
        [cosine = wave(shape, k)](auto& at, Index) { return std::pow(cosine(at, 0).real(), 2); });
    plan.forward(field, spectrum);
    EXPECT_LT(deviation(spectrum, spike(Indices::filled(shape.size(), 0), 0.5)), 1e-15);
  }
}

}  // namespace
}  // namespace weft::test
