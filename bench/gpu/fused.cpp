#include <cstdio>

#include "../record.hpp"
#include "kernels.hpp"
#include "peer.hpp"

namespace bench {
namespace {

template <class Real>
std::string case_name(Index n, const std::string& kind) {
  return std::to_string(n) + "^3 " + kind + (sizeof(Real) == 4 ? " single" : " double");
}

}  // namespace

void run_convolution(Index n) {
  const Index reals = 2 * n * n * n;
  const auto input = gpu_array<float>(reals);
  const auto output = gpu_array<float>(reals);
  const auto expected = gpu_array<float>(reals);
  fill_random(input.data(), reals);
  const std::string source = "constexpr int n = " + std::to_string(n) + R"(;
    __device__ float2 screen(float2 value, const weft::Point& point, void*) {
      int sum = 1;
      for (int axis = 0; axis < 3; ++axis) {
        const int index = point.index[axis];
        sum += min(index, n - index) * min(index, n - index);
      }
      const float factor = __fdividef(1, sum);
      return {factor * value.x, factor * value.y};
    })";
  weft::Convolution plan(MPI_COMM_SELF, {n, n, n}, weft::ElementType::complex64,
                         weft::Domain::spectral, {weft::ops::cuda(source, "screen")}, on_gpu());
  const Cufft cufft({n, n, n}, CUFFT_C2C);
  const auto separate = [&] {
    cufft.run(input.data(), expected.data());
    screen(expected.data(), static_cast<int>(n));
    cufft.run(expected.data(), expected.data(), CUFFT_INVERSE);
  };
  const auto fused = [&] {
    plan.execute(static_cast<void*>(input.data()), static_cast<void*>(output.data()));
  };
  const std::vector<double> times = time_jobs({separate, fused});
  const double difference = checked_difference<float>(output.data(), expected.data(), reals);
  record("gpu-extras", case_name<float>(n, "complex") + " convolution",
         {{"Weft", times[1]}, {"cuFFT, a kernel, and cuFFT", times[0]}}, difference);
  std::printf(
      "Convolution, %ld cubed complex single: cuFFT and a kernel %.3f ms, Weft %.3f ms, "
      "speed %.2f, difference %.1e\n",
      n, times[0], times[1], times[0] / times[1], difference);
}

void run_cosine(Index n) {
  const auto compare = [&]<class Real>(Real) {
    weft::RealPlan<Real> fourier(MPI_COMM_SELF, {n, n, n}, on_gpu());
    weft::RealToRealPlan<Real> cosine(
        MPI_COMM_SELF, {n, n, n},
        on_gpu({.kinds = {weft::Kind::dct2}, .norm = weft::Norm::backward}));
    const auto input = fourier.make_input();
    const auto spectrum = fourier.make_output();
    const auto modes = cosine.make_output();
    fill_random(input.data(), n * n * n);
    const Cufft cufft({n, n, n}, sizeof(Real) == 4 ? CUFFT_R2C : CUFFT_D2Z);
    const std::vector<double> times = time_jobs({[&] { cufft.run(input.data(), spectrum.data()); },
                                                 [&] { fourier.forward(input, spectrum); },
                                                 [&] { cosine.forward(input, modes); }});
    const auto back = cosine.make_input();
    cosine.backward(modes, back);
    const double difference = checked_difference<Real>(back.data(), input.data(), n * n * n);
    record("gpu-extras", case_name<Real>(n, "DCT-II"),
           {{"Weft", times[2]}, {"cuFFT's real FFT", times[0]}, {"Weft's real FFT", times[1]}},
           difference);
    std::printf(
        "DCT-II, %ld cubed %s: %.3f ms, which is %.2f of Weft's real FFT and %.2f of "
        "cuFFT's; round trip %.1e\n",
        n, sizeof(Real) == 4 ? "single" : "double", times[2], times[2] / times[1],
        times[2] / times[0], difference);
  };
  compare(0.0F);
  compare(0.0);
}

}  // namespace bench
