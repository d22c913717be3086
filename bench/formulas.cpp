// A Poisson solve by formula against one by callback, and a binned spectrum against a forward
// transform. Usage: bench_formulas [cpu|gpu] [side] [single]

#include <cstdio>
#include <weft/weft.hpp>

#include "race.hpp"

namespace weft::bench {
namespace {

constexpr const char* cuda_source = R"(
__device__ COMPLEX solve(COMPLEX v, const weft::Point& at, void*) {
  const auto k = [](int i) { return decltype(v.x)(2 * i < SIDE ? i : i - SIDE); };
  const auto kx = k(at.index[0]), ky = k(at.index[1]), kz = decltype(v.x)(int(at.index[2]));
  const auto squared = kx * kx + ky * ky + kz * kz;
  const auto factor = squared == 0 ? 0 : -1 / squared;
  return {v.x * factor, v.y * factor};
})";

template <class Real>
Callback poisson_callback(Index n) {
  using Complex = std::complex<Real>;
  const auto k = [n](Index i) { return static_cast<Real>(2 * i < n ? i : i - n); };
  const auto solve = [k](Complex value, const ops::Where& at) {
    const Real kx = k(at[0]);
    const Real ky = k(at[1]);
    const auto kz = static_cast<Real>(at[2]);
    const Real squared = kx * kx + ky * ky + kz * kz;
    return value * (squared == 0 ? 0 : -1 / squared);
  };
  const std::string definitions = "#define SIDE " + std::to_string(n) + "\n#define COMPLEX " +
                                  (sizeof(Real) == 4 ? "float2" : "double2");
  return ops::either(ops::map<Complex>(solve), ops::cuda(definitions + cuda_source, "solve"));
}

template <class Real>
void measure(Device device, Index n, bool print) {
  const Indices shape{n, n, n};
  const Options options{.norm = Norm::backward, .device = device, .require_device = true};
  const auto poisson = [&](const Operation& operation) {
    return Convolution(MPI_COMM_WORLD, shape, element_type_of<Real>, Domain::spectral, {operation},
                       options);
  };
  Convolution by_formula =
      poisson(ops::formula("kk = k0**2 + k1**2 + k2**2; v * where(kk == 0, 0, -1 / kk)"));
  Convolution by_callback = poisson(poisson_callback<Real>(n));
  RealPlan<Real> plan(MPI_COMM_WORLD, shape, options);
  PowerSpectrum shells(MPI_COMM_WORLD, shape, element_type_of<Real>, {}, options);
  auto u = plan.make_input();
  auto result = plan.make_input();
  auto spectrum = plan.make_output();
  u.fill([](Index i, Index j, Index k) { return static_cast<Real>((i * j + k * k) % 17); });

  std::vector<Contender> contenders{
      {"Poisson by formula", [&] { by_formula.execute(u, result), synchronize(); }},
      {"by callback", [&] { by_callback.execute(u, result), synchronize(); }},
      {"binned spectrum", [&] { shells.execute(u); }},
      {"forward", [&] { plan.forward(u, spectrum), synchronize(); }}};
  race(contenders, 11, 1, 10);
  for (std::size_t own = 0; print && own < contenders.size(); own += 2) {
    const Contender& peer = contenders[own + 1];
    std::printf("%s %.3f ms, %s %.3f ms, ratio %.2f\n", contenders[own].name.c_str(),
                contenders[own].milliseconds, peer.name.c_str(), peer.milliseconds,
                contenders[own].milliseconds / peer.milliseconds);
  }
}

}  // namespace
}  // namespace weft::bench

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const auto measure = argc > 3 ? weft::bench::measure<float> : weft::bench::measure<double>;
  measure(weft::parse<weft::Device>(argc > 1 ? argv[1] : "cpu"),
          argc > 2 ? std::stoi(argv[2]) : 256, rank == 0);
  MPI_Finalize();
}
