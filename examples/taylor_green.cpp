// The Taylor-Green vortex, by a pseudo-spectral solver with 3/2 padding. A Runge-Kutta stage is one
// convolution: curl on load, cross product in the middle, update on store.
// Usage: example_taylor_green [cpu|gpu]

#include <cmath>
#include <cstdio>
#include <numbers>
#include <weft/weft.hpp>

#include "taylor_green_terms.hpp"

namespace taylor_green {
namespace {

using Complex = std::complex<double>;
using weft::Index;
namespace ops = weft::ops;

constexpr Index modes = 16;
constexpr Index points = modes * 3 / 2;

weft::Options padded(Index fields, weft::Device device) {
  return {.norm = weft::Norm::forward,
          .modes = {modes, modes, modes},
          .batch = fields,
          .device = device};
}

weft::Convolution plan_stage(weft::Device device) {
  const auto load = [](const Complex*, Index offset, const ops::Where& where) {
    const double2 value = load_field(nullptr, offset, where.user_data(), nullptr);
    return Complex(value.x, value.y);
  };
  const auto cross = [](const std::array<double, 6>& fields, const ops::Where&) {
    std::array<double, 3> product{};
    cross_product(fields.data(), product.data());
    return product;
  };
  const auto store = [](Complex* result, Index offset, Complex value, const ops::Where& where) {
    store_result(result, offset, {value.real(), value.imag()}, where.user_data(), nullptr);
  };
  const std::string source = std::string(cuda_source) + R"(
    __device__ void cross(const double* in, double* out, const weft::Point&, void*) {
      cross_product(in, out);
    })";
  weft::Options options = padded(6, device);
  options.backward.load = {
      ops::either(ops::raw_load<Complex>(load), ops::cuda(source, "load_field"))};
  options.forward.store = {
      ops::either(ops::raw_store<Complex>(store), ops::cuda(source, "store_result"))};
  return {MPI_COMM_WORLD,
          {points, points, points},
          weft::ElementType::float64,
          weft::Domain::physical,
          {ops::either(ops::fields<double, 6, 3>(cross), ops::cuda(source, "cross"))},
          options};
}

class Solver {
 public:
  Solver(double viscosity, weft::Device device)
      : plan_(MPI_COMM_WORLD, {points, points, points}, padded(3, device)),
        convolution_(plan_stage(device)),
        viscosity_(viscosity) {
    auto u = plan_.make_input();
    u.for_each_point([](double& value, const weft::Indices& at, Index axis) {
      const auto angle = [&](Index a) {
        return 2 * std::numbers::pi * static_cast<double>(at[a]) / points;
      };
      const double sign = axis == 0 ? 1 : -1;
      if (axis < 2)
        value = sign * std::sin(angle(axis)) * std::cos(angle(1 - axis)) * std::cos(angle(2));
    });
    plan_.forward(u, state_);
    const std::array k{plan_.wavenumbers(0), plan_.wavenumbers(1), plan_.wavenumbers(2)};
    k_.for_each_point([&](double& value, const weft::Indices& mode, Index axis) {
      value = k[axis][mode[axis] - k_.box().lower[axis]];
    });
  }

  /// The midpoint rule.
  void advance(double dt) {
    run_stage(state_, dt / 2, midpoint_);
    run_stage(midpoint_, dt, next_);
    std::swap(state_, next_);
  }

  /// The means of u²/2 and ω²/2.
  std::array<double, 2> energy_and_enstrophy() const {
    const auto state = state_.to(weft::Device::cpu);
    const auto k = k_.to(weft::Device::cpu);
    Stage stage = stage_of(state, 0);
    stage.k = k.data();
    const std::vector<double> weights = plan_.weights(2);
    std::array<double, 2> sums{};
    state.for_each_point([&](const Complex&, const weft::Indices& mode, Index axis) {
      for (const int curl : {0, 1}) {
        const double2 value = load_field(
            nullptr, state.layout().offset(mode, axis + Index{3} * curl), &stage, nullptr);
        sums[curl] +=
            weights[mode[2] - state.box().lower[2]] * (value.x * value.x + value.y * value.y) / 2;
      }
    });
    MPI_Allreduce(MPI_IN_PLACE, sums.data(), 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sums;
  }

 private:
  Stage stage_of(const weft::Array<Complex>& state, double dt) const {
    return {k_.data(),
            reinterpret_cast<const double2*>(state_.data()),
            reinterpret_cast<const double2*>(state.data()),
            static_cast<unsigned long long>(state.layout().batch_stride),
            dt,
            viscosity_};
  }

  void run_stage(const weft::Array<Complex>& state, double dt, weft::Array<Complex>& result) {
    const Stage stage = stage_of(state, dt);
    weft::copy_bytes(stage_.get(), &stage, sizeof stage);
    convolution_.execute(state.data(), result.data(), {.user_data = stage_.get()});
  }

  weft::RealPlan<double> plan_;
  weft::Convolution convolution_;
  double viscosity_;
  weft::Array<double> k_ = plan_.make_output_of<double>();
  weft::Array<Complex> state_ = plan_.make_output();
  weft::Array<Complex> midpoint_ = plan_.make_output();
  weft::Array<Complex> next_ = plan_.make_output();
  std::shared_ptr<void> stage_ = weft::allocate(sizeof(Stage), plan_.device());
};

/// For a short time, the energy decays as that of the first modes, and without viscosity the
/// enstrophy follows the series of Taylor and Green.
bool follows_theory(double viscosity, weft::Device device, bool print) {
  constexpr double dt = 0.01;
  Solver solver(viscosity, device);
  bool right = true;
  for (int step = 0; step <= 20; ++step, solver.advance(dt)) {
    const double t = step * dt;
    const auto [energy, enstrophy] = solver.energy_and_enstrophy();
    if (print && step % 10 == 0) {
      std::printf("viscosity %.2f, t = %.1f: energy %.8f, enstrophy %.8f\n", viscosity, t, energy,
                  enstrophy);
    }
    const double tolerance = step == 0 ? 1e-14 : 5e-6;
    const double series = 3.0 / 8 + 5.0 / 128 * std::pow(t, 2) + 25.0 / 8448 * std::pow(t, 4);
    right = right && std::abs(energy - std::exp(-6 * viscosity * t) / 8) < tolerance &&
            (viscosity > 0 || std::abs(enstrophy - series) < tolerance);
  }
  return right;
}

}  // namespace
}  // namespace taylor_green

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const auto device = weft::parse<weft::Device>(argc > 1 ? argv[1] : "cpu");
  bool right = taylor_green::follows_theory(0, device, rank == 0);
  right &= taylor_green::follows_theory(0.01, device, rank == 0);
  MPI_Finalize();
  return right ? 0 : 1;
}
