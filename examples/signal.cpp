// Rows of 8-bit samples are scaled, transformed, filtered and stored transposed: first step by
// step, and then in one sweep. Usage: example_signal [cpu|gpu]

#include <cmath>
#include <cstdio>
#include <weft/weft.hpp>

namespace {

using Complex = std::complex<float>;
using weft::Index;

constexpr Index rows = 1000;
constexpr Index length = 1024;
const weft::Options along_rows{.kinds = {weft::Kind::none, weft::Kind::rfft}};

weft::Array<Complex> step_by_step(const weft::View<std::int8_t>& samples,
                                  const std::vector<Complex>& filter) {
  weft::RealPlan<float> plan(MPI_COMM_WORLD, {rows, length}, along_rows);
  auto signal = plan.make_input();
  auto spectra = plan.make_output();
  signal.fill([&](Index row, Index time) { return samples(row, time) / 127.0; });
  plan.forward(signal, spectra);
  spectra.for_each([&](Complex& value, Index /*row*/, Index bin) { value *= filter[bin]; });
  weft::Array<Complex> transposed(weft::Layout::dense(spectra.box(), {1, 0}));
  weft::copy_array(MPI_COMM_WORLD, spectra, transposed);
  return transposed;
}

bool both_ways_agree(weft::Device device) {
  std::vector<Complex> filter;
  for (int bin = 0; bin <= length / 2; ++bin)
    filter.emplace_back(std::polar(1 / (1 + 0.01 * bin), 0.1 * bin));

  weft::Options options = along_rows;
  options.output.order = {1, 0};
  options.forward.load = {weft::ops::convert<std::int8_t>(), weft::ops::scale(1.0 / 127)};
  options.forward.store = {weft::ops::multiply_axis(1, filter)};
  options.device = device;
  weft::RealPlan<float> plan(MPI_COMM_WORLD, {rows, length}, options);
  auto samples = plan.make_input_of<std::int8_t>();
  auto fused = plan.make_output();
  samples.fill([](Index row, Index time) { return (time * time + 7 * row * time) % 255 - 127; });
  plan.forward(samples, fused);

  const auto expected = step_by_step(samples.to(weft::Device::cpu), filter);
  float difference = 0;
  fused.for_each([&](Complex value, Index row, Index bin) {
    difference += std::norm(value - expected(row, bin));
  });
  std::printf("%s: the two ways differ by %.1e\n", to_string(fused.box()).c_str(),
              std::sqrt(difference));
  return std::sqrt(difference) < 1e-2;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const bool right = both_ways_agree(weft::parse<weft::Device>(argc > 1 ? argv[1] : "cpu"));
  MPI_Finalize();
  return right ? 0 : 1;
}
