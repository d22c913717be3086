// The summed power spectrum of frames of 8-bit complex samples. Converting, squaring and summing
// all happen inside the transform. Usage: example_spectrometer [cpu|gpu]

#include <array>
#include <cmath>
#include <cstdio>
#include <weft/weft.hpp>

namespace {

using Sample = weft::Pair<std::int8_t>;
using weft::Index;

/// The tone 100 i^j puts all of its power into the channel a quarter of the way up.
bool finds_the_tone(Index channels, Index frames, weft::Device device) {
  weft::ComplexPlan<float> plan(
      MPI_COMM_WORLD, {channels},
      {.batch = frames,
       .forward = {.load = {weft::ops::convert<Sample>()},
                   .store = {weft::ops::squared_magnitude(), weft::ops::sum_batch(frames)}},
       .device = device});
  auto samples = plan.make_input_of<Sample>();
  auto power = plan.make_output_of<float>();
  constexpr std::array<Sample, 4> tone{{{100, 0}, {0, 100}, {-100, 0}, {0, -100}}};
  samples.fill([&](Index time) { return tone[time % 4]; });
  plan.forward(samples, power);

  const double peak = static_cast<double>(frames) * std::pow(100 * channels, 2);
  bool right = true;
  power.for_each([&](float value, Index channel) {
    const bool tuned = channel == channels / 4;
    if (tuned) std::printf("channel %ld of %ld has the power %.6e\n", channel, channels, value);
    right = right && std::abs(value - (tuned ? peak : 0)) < 1e-5 * peak;
  });
  return right;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const auto device = weft::parse<weft::Device>(argc > 1 ? argv[1] : "cpu");
  bool right = finds_the_tone(8, 64, device);
  right &= finds_the_tone(1024, 64, device);
  right &= finds_the_tone(1048576, 4, device);
  MPI_Finalize();
  return right ? 0 : 1;
}
