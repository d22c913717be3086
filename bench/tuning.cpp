// Times the plan that `estimate` makes beside the one that `patient` picks, and how long the latter
// takes to come back from saved tuning.

#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "race.hpp"
#include "weft/weft.hpp"

namespace {

struct Transform {
  weft::Plan plan;
  weft::Array<double> input = plan.make_input_of<double>();
  weft::Array<std::complex<double>> output = plan.make_output_of<std::complex<double>>();
};

void compare(const weft::Indices& shape, const std::string& wisdom) {
  const weft::Options tuned{.tuning = {.effort = weft::Effort::patient, .wisdom = wisdom}};
  const auto plan = [&](const weft::Options& options) {
    return weft::Plan(MPI_COMM_WORLD, shape, weft::ElementType::float64, options);
  };
  Transform estimate{plan({})};
  Transform patient{plan(tuned)};
  std::vector<weft::bench::Contender> contenders{
      {"estimate", [&] { estimate.plan.forward(estimate.input, estimate.output); }},
      {"patient", [&] { patient.plan.forward(patient.input, patient.output); }},
      {"saved", [&] { plan(tuned); }}};
  weft::bench::race(contenders, 15);
  if (estimate.plan.report().rank != 0) return;
  std::printf("%-12s estimate %8.3f ms, patient %8.3f ms, ratio %.2f; saved plan %.1f ms\n",
              to_string(shape).c_str(), contenders[0].milliseconds, contenders[1].milliseconds,
              contenders[0].milliseconds / contenders[1].milliseconds, contenders[2].milliseconds);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const auto folder =
      std::filesystem::temp_directory_path() / ("weft-bench-" + std::to_string(getpid()));
  std::filesystem::create_directories(folder);
  for (const weft::Index n : {64, 128, 192, 256, 360}) compare({n, n, n}, folder / "tuning.json");
  compare({4096, 4096}, folder / "tuning.json");
  std::filesystem::remove_all(folder);
  MPI_Finalize();
}
