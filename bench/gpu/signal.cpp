#include <cstdio>

#include "../record.hpp"
#include "kernels.hpp"
#include "peer.hpp"

namespace bench {
namespace {

constexpr Index length = 1024;
constexpr Index bins = length / 2 + 1;

constexpr const char* load_source = R"(
  __device__ float load_sample(void* in, unsigned long long offset, void*, void*) {
    return static_cast<const signed char*>(in)[offset] * (1.0f / 127);
  })";

/// cuFFT may keep intermediate results in its output array, so the result goes to another.
struct StoreData {
  const void* filter;
  void* result;
  Index rows;
};

constexpr const char* store_source = R"(
  struct StoreData { const float2* filter; float2* result; long long rows; };
  __device__ void store_bin(void*, unsigned long long offset, float2 v, void* data, void*) {
    const StoreData& job = *static_cast<const StoreData*>(data);
    const unsigned row = unsigned(offset) / 513, bin = unsigned(offset) % 513;
    const float2 f = job.filter[bin];
    job.result[bin * job.rows + row] = {v.x * f.x - v.y * f.y, v.x * f.y + v.y * f.x};
  })";

}  // namespace

void run_signal(Index rows) {
  using weft::Kind;
  const Index reals = 2 * rows * bins;
  const auto samples = gpu_array<std::int8_t>(rows * length);
  const auto values = gpu_array<float>(rows * length);
  const auto spectra = gpu_array<float>(reals);
  const auto expected = gpu_array<float>(reals);
  const auto by_callbacks = gpu_array<float>(reals);
  const auto filter = gpu_array<float>(2 * bins);
  fill_random(samples.data(), rows * length);
  fill_random(filter.data(), 2 * bins);

  const Cufft plain({length}, CUFFT_R2C, rows);
  const auto separate = [&] {
    convert_samples(samples.data(), values.data(), rows * length);
    plain.run(values.data(), spectra.data());
    filter_and_transpose(spectra.data(), filter.data(), expected.data(), static_cast<int>(rows),
                         bins);
  };

  const StoreData data{filter.data(), by_callbacks.data(), rows};
  const auto data_on_gpu = weft::allocate(sizeof data, weft::Device::gpu);
  weft::copy_bytes(data_on_gpu.get(), &data, sizeof data);
  const Cufft linked({length}, CUFFT_R2C, rows,
                     {{load_source, "load_sample", CUFFT_CB_LD_REAL, nullptr},
                      {store_source, "store_bin", CUFFT_CB_ST_COMPLEX, data_on_gpu.get()}});

  const auto* factors = reinterpret_cast<const std::complex<float>*>(filter.data());
  weft::RealPlan<float> plan(
      MPI_COMM_SELF, {rows, length},
      on_gpu({.kinds = {Kind::none, Kind::rfft},
              .output = {.order = {1, 0}},
              .forward = {{weft::ops::convert<std::int8_t>(), weft::ops::scale(1.0 / 127)},
                          {weft::ops::multiply(factors, {0, 1})}}}));
  const auto result = plan.make_output();

  const std::vector<double> times =
      time_jobs({separate, [&] { linked.run(samples.data(), spectra.data()); },
                 [&] { plan.forward(samples.data(), result); }});
  checked_difference<float>(by_callbacks.data(), expected.data(), reals);
  const double difference = checked_difference<float>(result.data(), expected.data(), reals);
  record("gpu-extras", "signal job, " + std::to_string(rows) + " rows",
         {{"Weft", times[2]},
          {"three kernels around cuFFT", times[0]},
          {"cuFFT's callbacks", times[1]}},
         difference);
  std::printf(
      "Signal job, %ld rows: three kernels %.1f us, cuFFT with callbacks %.1f us, Weft "
      "%.1f us, speed %.2f and %.2f, difference %.1e\n",
      rows, 1e3 * times[0], 1e3 * times[1], 1e3 * times[2], times[0] / times[2],
      times[1] / times[2], difference);
}

}  // namespace bench
