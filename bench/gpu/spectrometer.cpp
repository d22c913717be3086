#include <cstdio>

#include "../record.hpp"
#include "kernels.hpp"
#include "peer.hpp"

namespace bench {

void run_spectrometer(Index length) {
  const Index spectra = std::max<Index>((Index{1} << 27) / length, 2);
  for (const bool real : {true, false}) {
    const Index reals = spectra * length * (real ? 1 : 2);
    const Index bins = real ? length / 2 + 1 : length;
    const auto samples = gpu_array<std::int8_t>(reals);
    const auto values = gpu_array<float>(reals);
    const auto modes = gpu_array<float>(2 * spectra * bins);
    const auto expected = gpu_array<float>(bins);
    const auto power = gpu_array<float>(bins);
    fill_random(samples.data(), reals);

    const Cufft cufft({length}, real ? CUFFT_R2C : CUFFT_C2C, spectra);
    const auto separate = [&] {
      convert_samples(samples.data(), values.data(), reals);
      cufft.run(values.data(), modes.data());
      sum_power(modes.data(), expected.data(), static_cast<int>(spectra), bins);
    };
    namespace ops = weft::ops;
    const weft::Operation convert =
        real ? ops::convert<std::int8_t>() : ops::convert<weft::Pair<std::int8_t>>();
    weft::Plan plan(MPI_COMM_SELF, {length},
                    real ? weft::ElementType::float32 : weft::ElementType::complex64,
                    on_gpu({.batch = spectra,
                            .forward = {{convert, ops::scale(1.0 / 127)},
                                        {ops::squared_magnitude(), ops::sum_batch(spectra)}}}));
    const auto fused = [&] {
      plan.forward(static_cast<void*>(samples.data()), static_cast<void*>(power.data()));
    };

    const std::vector<double> times = time_jobs({separate, fused});
    const double difference = checked_difference<float>(power.data(), expected.data(), bins);
    const std::string name = "spectrometer, " + std::to_string(spectra) +
                             (real ? " real" : " complex") + " lines of " + std::to_string(length);
    record("gpu-extras", name, {{"Weft", times[1]}, {"two kernels around cuFFT", times[0]}},
           difference);
    std::printf(
        "The %s: cuFFT and two kernels %.3f ms, Weft %.3f ms, speed %.2f, difference %.1e\n",
        name.c_str(), times[0], times[1], times[0] / times[1], difference);
  }
}

}  // namespace bench
