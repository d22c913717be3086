#include <numeric>

#include "base/fail.hpp"
#include "gpu/gpu_test.hpp"
#include "plan/helpers.hpp"

namespace weft::test {
namespace {

/// The parameter is the length of the last axis: one for Weft's kernels, and one for cuFFT.
class CudaCallbacks : public GpuTest {
 protected:
  const Index length_ = GetParam();
  const Indices shape_{6, 5, length_};
  const double points_ = static_cast<double>(shape_.product());
};

template <class T>
Array<T> zeros_on_gpu(Index count) {
  return Array<T>(Layout::dense(Box::of_shape({count})), Device::gpu);
}

TEST_P(CudaCallbacks, AStoreSeesEachIndexOnceAndTheCallsData) {
  const auto unused = zeros_on_gpu<int>(30 * 256);
  const auto store = ops::cuda(R"(
    __device__ double2 count(double2 value, const weft::Point& at, void* seen) {
      atomicAdd(static_cast<int*>(seen) + (at.index[0] * 5 + at.index[1]) * 256 + at.index[2], 1);
      return {value.x * at.index[2], value.y * at.index[2]};
    })",
                               "count", unused.data());
  ComplexPlan<double> plan(MPI_COMM_WORLD, shape_, on_gpu({.forward = {.store = {store}}}));
  auto field = plan.make_input();
  auto spectrum = plan.make_output();
  set(field, wave(shape_, {1, 2, 3}));
  const auto seen = zeros_on_gpu<int>(30 * 256);
  plan.forward(field, spectrum, {.user_data = seen.data()});
  EXPECT_LT(deviation(spectrum, spike({1, 2, 3}, 3 * points_)), 1e-13 * points_);
  EXPECT_EQ(deviation(unused, constant(0)), 0);
  const auto counts = seen.to(Device::cpu);
  MPI_Allreduce(MPI_IN_PLACE, counts.data(), 30 * 256, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  EXPECT_EQ(deviation(counts, [&](auto& at, Index) { return at[0] % 256 < length_ ? 1 : 0; }), 0);
}

// These kinds need most inputs twice. The load turns zeros into ones, which a plan without it is
// then given.
TEST_P(CudaCallbacks, ALoadSeesEachIndexOnce) {
  const auto check = [&]<class Value>(Value, Kind kind, Index length, const Indices& order) {
    SCOPED_TRACE(detail::concat(kind, " of ", length));
    const bool inverse = kind == Kind::rfft;
    const auto seen = zeros_on_gpu<int>(30 * 256);
    const auto load = ops::cuda(detail::concat("using Value = double", inverse ? "2" : "", R"(;
      __device__ Value count(Value, const weft::Point& at, void* seen) {
        atomicAdd(static_cast<int*>(seen) + (at.index[0] * 5 + at.index[1]) * 256 + at.index[2], 1);
        return {1};
      })"),
                                "count", seen.data());
    Options options = on_gpu({.kinds = {Kind::none, Kind::none, kind}});
    options.input.order = options.output.order = order;
    Plan plain(MPI_COMM_SELF, {6, 5, length}, ElementType::float64, options);
    (inverse ? options.backward : options.forward).load = {load};
    Plan counting(MPI_COMM_SELF, {6, 5, length}, ElementType::float64, options);
    const auto from = inverse ? plain.make_output_of<Value>() : plain.make_input_of<Value>();
    const auto run = [&](Plan& plan, double value) {
      const auto to = inverse ? plain.make_input_of<double>() : plain.make_output_of<double>();
      set(from, constant(value));
      inverse ? plan.backward(from, to) : plan.forward(from, to);
      return to.to(Device::cpu);
    };
    const auto found = run(counting, 0);
    const auto expected = run(plain, 1);
    for (std::size_t at = 0; at < found.size(); ++at) {
      ASSERT_NEAR(found.data()[at], expected.data()[at], 1e-12);
    }
    const Index count = inverse ? length / 2 + 1 : length;
    EXPECT_EQ(deviation(seen, [&](auto& at, Index) { return at[0] % 256 < count ? 1 : 0; }), 0);
  };
  check(Complex(), Kind::rfft, 2 * length_, {0, 1, 2});
  check(Complex(), Kind::rfft, length_ | 1, {2, 1, 0});
  check(0.0, Kind::dct1, length_ + 1, {2, 0, 1});
  check(0.0, Kind::dst1, length_ - 1, {0, 1, 2});
  check(0.0, Kind::dct3, length_, {0, 1, 2});
}

TEST_P(CudaCallbacks, ALoadGetsItsOwnTypeIndicesAndOffsets) {
  struct Sample {
    int offset;
    int origin;
    int entry;
  };
  const auto load = ops::cuda<Sample, double>(R"(
    struct Sample { int offset, origin, entry; };
    __device__ double check(Sample sample, const weft::Point& at, void*) {
      const bool right = sample.offset == at.offset && sample.origin == at.index[0] + at.index[2] &&
                         sample.entry == at.batch && at.dimensions == 3;
      return right ? 1.0 + at.batch : 1e9;
    })",
                                              "check");
  RealPlan<double> plan(MPI_COMM_WORLD, shape_,
                        on_gpu({.batch = 2,
                                .origin = {-3, 0, 7},
                                .forward = {.load = {load}},
                                .transport = Transport::pipelined}));
  auto samples = plan.make_input_of<Sample>();
  samples.for_each_point([&](Sample& sample, const Indices& at, Index entry) {
    sample = {static_cast<int>(samples.layout().offset(at, entry)), static_cast<int>(at[0] + at[2]),
              static_cast<int>(entry)};
  });
  auto spectrum = plan.make_output();
  plan.forward(samples, spectrum);
  const auto expected = [&](const Indices& at, Index entry) {
    return spike({-3, 0, 7}, points_ * static_cast<double>(1 + entry))(at, 0);
  };
  EXPECT_LT(deviation(spectrum, expected), 1e-14 * points_);
}

TEST_P(CudaCallbacks, CodeWrittenForCufftPorts) {
  const std::string source = R"(
    __device__ cufftReal load(void* in, size_t offset, void*, void* shared) {
      float* mine = static_cast<float*>(shared) + threadIdx.x;
      *mine = static_cast<const short*>(in)[offset];
      return *mine / 100;
    }
    __device__ void store(void* out, unsigned long long offset, cufftComplex value, void*, void*) {
      static_cast<float*>(out)[offset] = value.x;
    })";
  Callback load = ops::cuda<std::int16_t, float>(source, "load");
  Callback store = ops::cuda<std::complex<float>, float>(source, "store");
  load.raw = store.raw = true;
  // The second leaves no room for a tile.
  for (const std::size_t bytes :
       {1024 * sizeof(float), detail::gpu_properties().shared_bytes_per_block}) {
    load.shared_bytes = store.shared_bytes = bytes;
    RealPlan<float> plan(MPI_COMM_WORLD, shape_, on_gpu({.forward = {{load}, {store}}}));
    auto samples = plan.make_input_of<std::int16_t>();
    auto parts = plan.make_output_of<float>();
    set(samples, constant(200));
    plan.forward(samples, parts);
    EXPECT_LT(deviation(parts, spike({0, 0, 0}, 2 * points_)), 1e-6 * points_);
  }
}

TEST_P(CudaCallbacks, FieldsInAndOtherFieldsOut) {
  Callback products = ops::cuda(R"(
    __device__ void products(const double* in, double* out, const weft::Point&, void*) {
      out[0] = in[0] * in[1] * in[2];
      out[1] = in[2];
    })",
                                "products");
  products.input_fields = 3;
  products.output_fields = 2;
  Convolution plan(MPI_COMM_WORLD, {12, 12, length_}, ElementType::float64, Domain::physical,
                   {products, ops::scale(3)},
                   on_gpu({.norm = Norm::forward, .modes = {8, 8, 8}, .batch = 3}));
  auto modes = plan.make_input_of<Complex>();
  auto result = plan.make_output_of<Complex>();
  // cos(3z) × cos(3z) × 4 has the mean 2, and a wave that the truncation removes.
  set(modes, [](auto& at, Index field) {
    return (field < 2 ? spike({0, 0, 3}, 0.5) : spike({0, 0, 0}, 4))(at, 0);
  });
  plan.execute(modes, result);
  const auto expected = [](const Indices& at, Index field) {
    return spike({0, 0, 0}, field == 0 ? 6 : 12)(at, 0);
  };
  EXPECT_LT(deviation(result, expected), 1e-13);
}

TEST_P(CudaCallbacks, TheMiddleOfAConvolutionSeesTheIndex) {
  const auto ramp = ops::cuda(R"(
    __device__ float2 ramp(float2 value, const weft::Point& at, void*) {
      const float factor = at.index[0] + 2 * at.index[1] + 3 * at.index[2];
      return {factor * value.x, factor * value.y};
    })",
                              "ramp");
  const Indices shape{length_, 5, 6};
  Convolution plan(MPI_COMM_WORLD, shape, ElementType::complex64, Domain::spectral, {ramp},
                   on_gpu({.norm = Norm::backward}));
  auto field = plan.make_input_of<std::complex<float>>();
  auto result = plan.make_output_of<std::complex<float>>();
  set(field, wave(shape, {21, 2, 3}));
  plan.execute(field, result);
  EXPECT_LT(deviation(result,
                      [&](auto& at, Index) {
                        return 34.0 * wave(shape, {21, 2, 3})(at, 0);
                      }),
            1e-3);
}

TEST_P(CudaCallbacks, OneThatDoesNotCompileFailsOnEveryRank) {
  const auto broken = ops::cuda("__device__ int f() { return missing; }", "f");
  try {
    const ComplexPlan<float> plan(MPI_COMM_WORLD, {1, 1, length_},
                                  on_gpu({.backward = {.store = {broken}}}));
    ADD_FAILURE() << "it was accepted";
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::callback);
    EXPECT_TRUE(mentions(error.what(), "missing"));
  }
}

TEST_P(CudaCallbacks, HalvesAreConvertedAndCentred) {
  ComplexPlan<float> plan(
      MPI_COMM_WORLD, shape_,
      on_gpu({.forward = {.load = {ops::convert<Pair<Half>>(0.5), ops::centre()}}}));
  auto samples = plan.make_input_of<Pair<Half>>();
  samples.for_each_point([](Pair<Half>& sample, const Indices&, Index) {
    sample = {{0x4100}, {0x3800}};
  });
  auto spectrum = plan.make_output();
  plan.forward(samples, spectrum);
  EXPECT_LT(deviation(spectrum, spike({3, 2, length_ / 2}, 2 * points_)), 1e-6 * points_);
}

INSTANTIATE_TEST_SUITE_P(Lengths, CudaCallbacks, testing::Values(48, 131));

}  // namespace
}  // namespace weft::test
