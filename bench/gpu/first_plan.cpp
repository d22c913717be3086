#include <cuda_runtime_api.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>

#include "case.hpp"

namespace bench {

void run_first_plan(Index n) {
  constexpr const char* variable = "WEFT_CACHE_DIR";
  std::string folder = std::filesystem::temp_directory_path() / "weft-bench-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error("cannot make " + folder);
  const char* given = std::getenv(variable);
  const std::string before = given == nullptr ? "" : given;
  setenv(variable, folder.c_str(), 1);
  // This starts MPI, which a program has done before its first plan.
  const weft::Plan on_cpu(MPI_COMM_SELF, {2}, weft::ElementType::complex64, {});
  for (const Kind kind : {Kind::complex, Kind::real}) {
    for (const bool single : {true, false}) {
      const Problem problem{{n, n, n}, 1, kind, single};
      const Case data(problem);
      cudaDeviceSynchronize();
      const auto start = std::chrono::steady_clock::now();
      weft::Plan plan = problem.make_plan();
      data.run(plan);
      cudaDeviceSynchronize();
      const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
      std::printf("First result of %s with an empty cache: %.2f s, difference %.1e\n",
                  problem.name().c_str(), time.count(), data.check(plan));
    }
  }
  setenv(variable, before.c_str(), 1);
  std::filesystem::remove_all(folder);
}

}  // namespace bench
