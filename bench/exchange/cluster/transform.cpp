#include <algorithm>
#include <array>
#include <cmath>

#include "jobs.hpp"
#include "known_results/closed_form.hpp"

namespace weft::bench {
namespace {

using Value = std::complex<double>;

double ramp_error(const View<Value>& spectrum, const Indices& shape) {
  const Box& box = spectrum.box();
  std::array<std::vector<Value>, 3> factors;
  for (int axis = 0; axis < 3; ++axis) {
    factors[axis].resize(shape[axis]);
    for (Index k = box.lower[axis]; k < box.upper[axis]; ++k) {
      factors[axis][k] = Value(command::ramp_spectrum(Kind::fft, k, shape[axis]));
    }
  }
  std::array<double, 2> squares{};
  spectrum.for_each([&](const Value& value, Index i, Index j, Index k) {
    const Value expected = factors[0][i] * factors[1][j] * factors[2][k];
    squares[0] += std::norm(value - expected);
    squares[1] += std::norm(expected);
  });
  MPI_Allreduce(MPI_IN_PLACE, squares.data(), 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return std::sqrt(squares[0] / squares[1]);
}

}  // namespace

Outcome transform_ramp(const Indices& shape, const Options& options, int calls) {
  ComplexPlan<double> plan(MPI_COMM_WORLD, shape, options);
  const auto field = plan.make_input();
  const auto spectrum = plan.make_output();
  const auto points = static_cast<double>(shape.product());
  field.fill([&](Index i, Index j, Index k) {
    return static_cast<double>((i + 1) * (j + 1) * (k + 1)) / points;
  });
  std::vector<double> seconds(calls);
  for (double& time : seconds) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    plan.forward(field, spectrum);
    time = MPI_Wtime() - start;
  }
  MPI_Allreduce(MPI_IN_PLACE, seconds.data(), calls, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  const double error = ramp_error(spectrum, shape);
  require(error < 1e-14, "the transform of " + to_string(shape));
  return {plan.report(), 1e3 * *std::min_element(seconds.begin(), seconds.end()), error};
}

}  // namespace weft::bench
