#include <cuda_profiler_api.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <optional>

#include "case.hpp"

namespace bench {
namespace {

constexpr const char* method_variable = "WEFT_GPU_PLANES";

/// A value of the variable, and the words by which the report shows that the plan follows it.
struct Method {
  const char* name;
  const char* reported;
};
constexpr std::array<Method, 4> methods{
    {{"apart", ""}, {"cache", "in L2"}, {"cluster", "in a cluster"}, {"", ""}}};

void compare_methods(const Problem& problem) {
  const Case cube(problem);
  std::printf("%-26s", problem.name().c_str());
  std::vector<std::optional<weft::Plan>> plans(methods.size());
  std::vector<std::function<void()>> jobs{[&] { cube.copy(); }, [&] { cube.run_cufft(); }};
  auto slot = plans.begin();
  for (const Method& method : methods) {
    std::optional<weft::Plan>& kept = *slot++;
    setenv(method_variable, method.name, 1);
    weft::Plan plan = problem.make_plan();
    if (plan.report().text().find(method.reported) == std::string::npos) continue;
    jobs.emplace_back([&cube, &ready = kept.emplace(std::move(plan))] { cube.run(ready); });
    cube.check(*kept);
    // A profiler that is told to wait sees this one call of each method.
    cudaProfilerStart();
    jobs.back()();
    cudaProfilerStop();
  }
  const std::vector<double> times = time_graphs(jobs);
  std::printf(" %8.3f %7.2f", times[0], times[1] / times[0]);
  auto time = times.begin() + 2;
  for (const auto& plan : plans) {
    plan ? std::printf(" %7.2f", *time++ / times[0]) : std::printf(" %7s", "-");
  }
  std::puts("");
}

}  // namespace

void run_sweeps(const std::vector<Index>& sizes) {
  const char* given = std::getenv(method_variable);
  const std::string before = given == nullptr ? "" : given;
  std::puts("3-D transforms by where a plane waits, in copies of the input");
  std::puts("                            copy ms   cuFFT   apart   cache cluster default");
  for (const Index n : sizes) {
    for (const Kind kind : {Kind::complex, Kind::real, Kind::real_inverse}) {
      for (const bool single : {true, false}) compare_methods({{n, n, n}, 1, kind, single});
    }
  }
  setenv(method_variable, before.c_str(), 1);
}

}  // namespace bench
