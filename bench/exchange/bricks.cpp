// What it costs an FFT to take and return bricks, which are split along the last axis too, in place
// of the built-in layouts. Usage: bench_bricks [edge]

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "../race.hpp"
#include "weft/plan.hpp"

namespace {

using namespace weft;
using Value = std::complex<double>;

/// A plan with its arrays, checked on an impulse, whose transform is 1 everywhere.
struct Trial {
  Trial(const Indices& shape, const Options& options) : plan(MPI_COMM_WORLD, shape, options) {
    input.fill([](Index i, Index j, Index k) { return i + j + k == 0 ? 1.0 : 0.0; });
    plan.forward(input, output);
    output.for_each([](const Value& value, Index, Index, Index) {
      if (std::norm(value - 1.0) > 1e-24) MPI_Abort(MPI_COMM_WORLD, 1);
    });
  }

  ComplexPlan<double> plan;
  Array<Value> input = plan.make_input();
  Array<Value> output = plan.make_output();
};

void compare(const Indices& shape, int rank, int ranks) {
  std::array<int, 3> extents{};
  MPI_Dims_create(ranks, 3, extents.data());
  const Indices grid{extents[2], extents[1], extents[0]};
  const Placement brick{.box = split_box(shape, grid, rank)};
  Trial pencils(shape, {});
  Trial bricks(shape, {.input = brick, .output = brick});
  const std::size_t bytes = std::min(pencils.input.size(), pencils.output.size()) * sizeof(Value);
  std::vector<bench::Contender> contenders{
      {"memcpy", [&] { std::memcpy(pencils.output.data(), pencils.input.data(), bytes); }}};
  for (Trial* trial : {&pencils, &bricks}) {
    const std::string name = trial == &bricks ? "bricks" : "pencils";
    contenders.push_back(
        {name + ", forward", [trial] { trial->plan.forward(trial->input, trial->output); }});
    contenders.push_back(
        {name + ", backward", [trial] { trial->plan.backward(trial->output, trial->input); }});
  }
  bench::race(contenders, 7);
  if (rank != 0) return;
  std::printf("%s complex double, bricks on the grid %s\n", to_string(shape).c_str(),
              to_string(grid).c_str());
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    std::printf("  %-18s %8.2f ms", contenders[i].name.c_str(), contenders[i].milliseconds);
    if (i > 2) {
      const double extra = contenders[i].milliseconds - contenders[i - 2].milliseconds;
      std::printf("  %+.2f copies", extra / contenders[0].milliseconds);
    }
    std::puts("");
  }
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const Index edge = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 256;
  compare({edge, edge, edge}, rank, ranks);
  MPI_Finalize();
}
