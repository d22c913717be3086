// The spectrum of a real field, on any number of ranks.

#include <cmath>
#include <cstdio>
#include <numbers>
#include <weft/weft.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  constexpr weft::Index n = 64;
  weft::RealPlan<double> plan(MPI_COMM_WORLD, {n, n, n}, {.norm = weft::Norm::forward});
  auto u = plan.make_input();
  auto spectrum = plan.make_output();
  u.fill([](auto i, auto j, auto k) {
    return std::cos(2 * std::numbers::pi * (i + 2 * j + 3 * k) / n);
  });
  plan.forward(u, spectrum);

  // Indices are global, so only the rank that holds the wave reports it.
  bool right = true;
  spectrum.for_each([&](std::complex<double> value, auto i, auto j, auto k) {
    const bool wave = i == 1 && j == 2 && k == 3;
    if (wave) std::printf("mode (1, 2, 3) has the amplitude %.3f\n", value.real());
    right = right && std::abs(value - (wave ? 0.5 : 0.0)) < 1e-13;
  });
  MPI_Finalize();
  return right ? 0 : 1;
}
