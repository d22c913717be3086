#include "device/cuda/driver.hpp"
#include "device/cuda/streams.hpp"
#include "gpu/gpu_test.hpp"
#include "plan/helpers.hpp"
#include "support/variable.hpp"

namespace weft::test {
namespace {

class GpuPlans : public GpuTest {
 protected:
  void SetUp() override {
    GpuTest::SetUp();
    if (const auto obstacle = gpu_engine_obstacle(static_cast<Engine>(GetParam())))
      GTEST_SKIP() << *obstacle;
  }

  Options with_engine(Options options = {}) const {
    options.engine = static_cast<Engine>(GetParam());
    return on_gpu(options);
  }
};

TEST_P(GpuPlans, ASpectrometerSumsPowerRepeatably) {
  for (const Indices& sizes : {Indices{8, 64}, {1024, 64}, {1024, 1009}, {1 << 20, 2}}) {
    const Indices shape{sizes[0]};
    const Index spectra = sizes[1];
    ComplexPlan<float> plan(
        MPI_COMM_SELF, shape,
        with_engine({.batch = 2 * spectra,
                     .forward = {{ops::convert<Pair<std::int8_t>>()},
                                 {ops::squared_magnitude(), ops::sum_batch(spectra, true)}}}));
    auto samples = plan.make_input_of<Pair<std::int8_t>>();
    samples.for_each_point([&](Pair<std::int8_t>& sample, const Indices& at, Index entry) {
      const int height = (entry < spectra ? 100 : 50) * (at[0] % 4 < 2 ? 1 : -1);
      sample = {};
      (at[0] % 2 == 0 ? sample.real : sample.imag) = static_cast<std::int8_t>(height);
    });
    auto power = plan.make_output_of<float>();
    auto again = plan.make_output_of<float>();
    for (const auto* sums : {&power, &power, &again, &again}) plan.forward(samples, *sums);
    const double peak = 2 * static_cast<double>(spectra) * std::pow(100 * shape[0], 2);
    EXPECT_LT(deviation(power,
                        [&](auto& at, Index group) {
                          return at[0] != shape[0] / 4 ? 0 : group == 0 ? peak : peak / 4;
                        }),
              1e-5 * peak);
    const auto first = power.to(Device::cpu);
    EXPECT_TRUE(std::ranges::equal(first.span(), again.to(Device::cpu).span()));
  }
}

TEST_P(GpuPlans, ManySeparateArrays) {
  for (const Index batch : {3, 600}) {
    const Indices shape{4, 10};
    ComplexPlan<double> plan(MPI_COMM_WORLD, shape,
                             with_engine({.batch = batch, .input = {.separate = true}}));
    Layout one = plan.input_layout();
    one.batch = 1;
    Layout all = one;
    all.batch = batch;
    all.batch_stride = one.size();
    const Array<Complex> pool(all, Device::gpu);
    set(pool, [&](auto& at, Index entry) {
      return wave(shape, {1, 2})(at, 0) * static_cast<double>(entry);
    });
    std::vector<Buffer> reversed;
    for (Index entry = batch; entry-- > 0;) reversed.emplace_back(pool.data() + entry * one.size());
    auto spectra = plan.make_output();
    plan.forward(reversed, spectra);
    const auto expected = [&](const Indices& at, Index entry) {
      return spike({1, 2}, 40 * static_cast<double>(batch - 1 - entry))(at, 0);
    };
    EXPECT_LT(deviation(spectra, expected), 1e-10);
  }
}

TEST_P(GpuPlans, ACallIsCapturedInAGraph) {
  CUstream stream = nullptr;
  WEFT_CUDA(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  // The first is large enough to go plane by plane.
  for (const Indices& shape : {Indices{128, 192, 192}, Indices{8, 6, 17}}) {
    ComplexPlan<float> plan(MPI_COMM_SELF, shape,
                            with_engine({.norm = Norm::forward, .stream = stream}));
    auto field = plan.make_input();
    auto spectrum = plan.make_output();
    auto restored = plan.make_input();
    CUgraph graph = nullptr;
    CUgraphExec replay = nullptr;
    WEFT_CUDA(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
    plan.forward(field, spectrum);
    // Its kernels are compiled and loaded during the capture.
    plan.backward(spectrum, restored);
    WEFT_CUDA(cuStreamEndCapture, stream, &graph);
    WEFT_CUDA(cuGraphInstantiateWithFlags, &replay, graph, 0);
    for (const Index k : {1, 2}) {
      set(field, wave(shape, {k, 2, 3}));
      WEFT_CUDA(cuGraphLaunch, replay, stream);
      synchronize(stream);
      EXPECT_LT(deviation(spectrum, spike({k, 2, 3}, 1)), 1e-6);
      EXPECT_LT(deviation(restored, wave(shape, {k, 2, 3})), 1e-5);
    }
    WEFT_CUDA(cuGraphExecDestroy, replay);
    WEFT_CUDA(cuGraphDestroy, graph);
  }
  WEFT_CUDA(cuStreamDestroy, stream);
}

TEST_P(GpuPlans, ABatchThatIsOnlyAlignedAsReals) {
  RealPlan<double> plan(MPI_COMM_SELF, {5, 5, 5}, with_engine({.batch = 2}));
  const auto reals = [](Index count) {
    return Array<double>(Layout::dense(Box::of_shape({count + 1})), Device::gpu);
  };
  const auto field = reals(250);
  const auto spectrum = reals(300);
  for (const Index shift : {0, 1}) {
    set(field, [&](auto& at, Index) { return at[0] - shift < 125 ? 1 : 2; });
    set(spectrum, constant(0));
    plan.forward(static_cast<void*>(field.data() + shift),
                 static_cast<void*>(spectrum.data() + shift));
    const auto expected = [&](const Indices& at, Index) {
      return at[0] == shift ? 125 : at[0] == 150 + shift ? 250 : 0;
    };
    EXPECT_LT(deviation(spectrum, expected), 1e-12);
  }
}

TEST_P(GpuPlans, TheInverseIgnoresAnImaginaryNyquistMode) {
  RealPlan<double> plan(MPI_COMM_SELF, {8}, with_engine());
  auto line = plan.make_input();
  auto spectrum = plan.make_output();
  set(line, constant(1));
  set(spectrum, [](auto& at, Index) { return Complex(0, at[0] == 4 ? 1 : 0); });
  plan.backward(spectrum, line);
  EXPECT_EQ(deviation(line, constant(0)), 0);
}

TEST_P(GpuPlans, ALineTooLongForTheChip) {
  for (const Index length : {Index{1} << 18, Index{65537}}) {
    ComplexPlan<double> plan(MPI_COMM_WORLD, {length}, with_engine({.norm = Norm::forward}));
    auto line = plan.make_input();
    auto spectrum = plan.make_output();
    set(line, wave({length}, {4321}));
    plan.forward(line, spectrum);
    EXPECT_LT(deviation(spectrum, spike({4321}, 1)), 1e-14) << plan.report().text();
  }
}

using GpuStreams = GpuTest;

// Blocks that wait for others compete for the GPU with those of other plans and other ranks.
TEST_F(GpuStreams, PlanesOfSeveralPlansAtOnce) {
  const Indices shape{24, 240, 256};
  for (const char* method : {"cache", "cluster"}) {
    const ScopedVariable variable("WEFT_GPU_PLANES", method);
    const std::array streams{detail::make_side_stream(), detail::make_side_stream(),
                             detail::make_side_stream()};
    std::vector<RealPlan<float>> plans;
    std::vector<Array<std::complex<float>>> spectra;
    for (const auto& stream : streams) {
      plans.emplace_back(MPI_COMM_SELF, shape,
                         on_gpu({.norm = Norm::forward, .stream = stream.get()}));
      spectra.push_back(plans.back().make_output());
    }
    EXPECT_TRUE(mentions(plans[0].report().text(), "and while in"));
    const auto zeros = plans[0].make_input();
    const auto field = plans[0].make_input();
    set(field, wave(shape, {1, 2, 3}));
    for (int call = 0; call < 100 * 3; ++call) {
      plans[call % 3].forward(call < 99 * 3 ? zeros : field, spectra[call % 3]);
    }
    for (const auto& stream : streams) synchronize(stream.get());
    for (const auto& spectrum : spectra) {
      EXPECT_LT(deviation(spectrum, spike({1, 2, 3}, 0.5)), 1e-6) << method;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Engines, GpuPlans,
                         testing::Values(static_cast<int>(Engine::weft),
                                         static_cast<int>(Engine::cufft),
                                         static_cast<int>(Engine::vkfft)));

}  // namespace
}  // namespace weft::test
