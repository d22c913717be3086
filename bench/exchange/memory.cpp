// The peak memory and the time of an in-place transform of complex doubles under a workspace limit.
// Usage: bench_memory [edge [share of the array for the workspace [rows of the grid]]]

#include <sys/resource.h>

#include <cstdio>
#include <cstdlib>
#include <numbers>

#include "../race.hpp"
#include "weft/plan.hpp"

namespace {

using namespace weft;
using Value = std::complex<double>;

double peak_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024.0 * static_cast<double>(usage.ru_maxrss);
}

/// Takes the wave (1, 2, 3) there and back, and checks its spectrum.
void check(ComplexPlan<double>& plan, const Array<Value>& data, Index edge) {
  std::vector<Value> roots;
  for (Index n = 0; n < edge; ++n) {
    roots.push_back(
        std::polar(1.0, 2 * std::numbers::pi * static_cast<double>(n) / static_cast<double>(edge)));
  }
  data.fill([&](Index i, Index j, Index k) { return roots[(i + 2 * j + 3 * k) % edge]; });
  plan.forward_in_place(data);
  plan.output_view(data.data()).for_each([](const Value& value, Index i, Index j, Index k) {
    const double expected = i == 1 && j == 2 && k == 3 ? 1 : 0;
    if (!(std::norm(value - expected) < 1e-26)) MPI_Abort(MPI_COMM_WORLD, 1);
  });
  plan.backward_in_place(data);
}

void measure(Index edge, double share, Index rows) {
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const Indices shape{edge, edge, edge};
  const double array = static_cast<double>(shape.product()) * sizeof(Value) / ranks;
  Options options{.norm = Norm::forward,
                  .in_place = true,
                  .grid = rows > 0 ? Indices{rows, ranks / rows} : Indices{ranks}};
  MPI_Barrier(MPI_COMM_WORLD);
  const double baseline = peak_bytes();
  options.workspace_limit = static_cast<std::size_t>(share * array);
  ComplexPlan<double> limited(MPI_COMM_WORLD, shape, options);
  const auto data = limited.make_input();
  check(limited, data, edge);
  double peak = (peak_bytes() - baseline) / array;
  MPI_Allreduce(MPI_IN_PLACE, &peak, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);

  options.workspace_limit = 0;
  ComplexPlan<double> free(MPI_COMM_WORLD, shape, options);
  const auto there_and_back = [&](ComplexPlan<double>& plan) {
    return [&] {
      plan.forward_in_place(data);
      plan.backward_in_place(data);
    };
  };
  std::vector<bench::Contender> contenders{{"limited", there_and_back(limited)},
                                           {"unlimited", there_and_back(free)}};
  bench::race(contenders, 7);
  const Report report = limited.report();
  if (report.rank != 0) return;
  std::printf("%s\npeak: %.3f arrays, of which workspace %.3f\n",
              report.notes.empty() ? "no rounds" : report.notes.back().c_str(), peak,
              static_cast<double>(report.workspace_bytes) / array);
  std::printf("there and back: %.1f ms, and %.1f ms without the limit: %.2f times\n",
              contenders[0].milliseconds, contenders[1].milliseconds,
              contenders[0].milliseconds / contenders[1].milliseconds);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  measure(argc > 1 ? std::strtol(argv[1], nullptr, 10) : 256,
          argc > 2 ? std::strtod(argv[2], nullptr) : 0.07,
          argc > 3 ? std::strtol(argv[3], nullptr, 10) : 0);
  MPI_Finalize();
}
