// The Taylor-Green vortex, by a pseudo-spectral solver with 3/2 padding. A Runge-Kutta stage is a
// convolution for the cross product, and one formula for the rest.
// Usage: example_taylor_green [cpu|gpu]

#include <cmath>
#include <cstdio>
#include <numbers>
#include <weft/weft.hpp>

namespace {

using Complex = std::complex<double>;
using weft::Index;
namespace ops = weft::ops;

constexpr Index modes = 16;
constexpr Index points = modes * 3 / 2;

constexpr const char* cross = "v1 * v5 - v2 * v4, v2 * v3 - v0 * v5, v0 * v4 - v1 * v3";
/// From the product v, the velocity u and the start s of the step: a new velocity and its curl.
constexpr const char* update = R"(
    kk = kx**2 + ky**2 + kz**2
    p = (kx * v0 + ky * v1 + kz * v2) / maximum(kk, 1)
    x = sx + dt * (v0 - kx * p - nu * kk * ux)
    y = sy + dt * (v1 - ky * p - nu * kk * uy)
    z = sz + dt * (v2 - kz * p - nu * kk * uz)
    x, y, z, 1j * (ky * z - kz * y), 1j * (kz * x - kx * z), 1j * (kx * y - ky * x))";

/// The means of u²/2 and ω²/2.
std::array<double, 2> energy_and_enstrophy(const weft::Array<Complex>& state) {
  std::array<double, 2> sums{};
  state.for_each_point([&](const Complex& value, const weft::Indices& mode, Index field) {
    sums[field / 3] += std::norm(value) * (mode[2] == 0 ? 0.5 : 1);
  });
  MPI_Allreduce(MPI_IN_PLACE, sums.data(), 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return sums;
}

/// For a short time, the energy decays as that of the first modes, and without viscosity the
/// enstrophy follows the series of Taylor and Green.
bool follows_theory(double viscosity, weft::Device device, bool print) {
  const weft::Indices grid{points, points, points};
  weft::Options padded{
      .norm = weft::Norm::forward, .modes = {modes, modes, modes}, .batch = 3, .device = device};
  weft::RealPlan<double> plan(MPI_COMM_WORLD, grid, padded);
  auto u = plan.make_input();
  u.for_each_point([](double& value, const weft::Indices& at, Index axis) {
    const auto angle = [&](Index a) { return 2 * std::numbers::pi * double(at[a]) / points; };
    if (axis == 2) return;
    value = (axis == 0 ? 1 : -1) * sin(angle(axis)) * cos(angle(1 - axis)) * cos(angle(2));
  });
  auto start = plan.make_output();
  auto product = plan.make_output();
  plan.forward(u, start);
  padded.batch = 6;
  weft::Convolution multiply(MPI_COMM_WORLD, grid, weft::ElementType::float64,
                             weft::Domain::physical, {ops::formula(cross)}, padded);
  auto state = multiply.make_input_of<Complex>();

  auto k = plan.make_output_of<double>();
  const std::array periods{plan.wavenumbers(0), plan.wavenumbers(1), plan.wavenumbers(2)};
  k.for_each_point([&](double& value, const weft::Indices& mode, Index axis) {
    value = periods[axis][mode[axis] - k.box().lower[axis]];
  });
  weft::Formula formula{update, {{"nu", viscosity}, {"dt", 0.0}}};
  for (const Index axis : {0, 1, 2}) {
    const std::string letter(1, "xyz"[axis]);
    formula.variables.emplace_back("k" + letter, k.entry(axis).data());
    formula.variables.emplace_back("u" + letter, state.entry(axis).data());
    formula.variables.emplace_back("s" + letter, start.entry(axis).data());
  }
  weft::Convolution stage(
      MPI_COMM_WORLD, plan.output_shape(), weft::ElementType::complex128, weft::Domain::spectral,
      {formula},
      {.kinds = {weft::Kind::none}, .batch = 3, .input = {plan.output_box()}, .device = device});
  stage.execute(product, state);

  constexpr double dt = 0.01;
  bool right = true;
  for (int step = 0; step <= 20; ++step) {
    const double t = step * dt;
    const auto [energy, enstrophy] = energy_and_enstrophy(state);
    if (print && step % 10 == 0) {
      std::printf("viscosity %.2f, t = %.1f: energy %.8f, enstrophy %.8f\n", viscosity, t, energy,
                  enstrophy);
    }
    const double tolerance = step == 0 ? 1e-14 : 5e-6;
    const double series = 3.0 / 8 + 5.0 / 128 * std::pow(t, 2) + 25.0 / 8448 * std::pow(t, 4);
    right = right && std::abs(energy - std::exp(-6 * viscosity * t) / 8) < tolerance &&
            (viscosity > 0 || std::abs(enstrophy - series) < tolerance);
    // The midpoint rule.
    for (const double ahead : {dt / 2, dt}) {
      multiply.execute(state, product);
      stage.set({"dt", ahead});
      stage.execute(product, state);
    }
    weft::copy_bytes(start.data(), state.data(), start.size() * sizeof(Complex));
  }
  return right;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const auto device = weft::parse<weft::Device>(argc > 1 ? argv[1] : "cpu");
  bool right = follows_theory(0, device, rank == 0);
  right &= follows_theory(0.01, device, rank == 0);
  MPI_Finalize();
  return right ? 0 : 1;
}
