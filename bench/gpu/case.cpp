#include "case.hpp"

#include <cuda_runtime_api.h>

#include "kernels.hpp"

namespace bench {
namespace {

Cufft cufft_of(const Problem& problem, Kind kind) {
  const bool single = problem.single;
  const cufftType type = kind == Kind::real           ? (single ? CUFFT_R2C : CUFFT_D2Z)
                         : kind == Kind::real_inverse ? (single ? CUFFT_C2R : CUFFT_Z2D)
                                                      : (single ? CUFFT_C2C : CUFFT_Z2Z);
  return {{problem.shape.begin(), problem.shape.end()}, type, problem.batch};
}

void fill_bytes(void* data, std::size_t bytes, bool single) {
  if (single) return fill_random(static_cast<float*>(data), bytes / sizeof(float));
  fill_random(static_cast<double*>(data), bytes / sizeof(double));
}

}  // namespace

std::string Problem::name() const {
  std::string sides;
  for (const Index side : shape) sides += (sides.empty() ? "" : "x") + std::to_string(side);
  if (shape == weft::Indices::filled(3, shape[0])) sides = std::to_string(shape[0]) + "^3";
  return (batch > 1 ? std::to_string(batch) + " of " : "") + sides +
         (real() ? " real" : " complex") + (inverse() ? " inverse" : "") +
         (single ? " single" : " double");
}

weft::Plan Problem::make_plan(weft::Engine engine) const {
  const auto precision = single ? weft::ElementType::float32 : weft::ElementType::float64;
  weft::Options options = on_gpu({.norm = weft::Norm::none, .batch = batch});
  options.engine = engine;
  options.stream = job_stream();
  return {MPI_COMM_SELF, shape, real() ? precision : weft::complex_type(precision), options};
}

Case::Case(const Problem& problem) : problem_(problem), cufft_(cufft_of(problem, problem.kind)) {
  cufft_.set_stream(job_stream());
  fill_input();
}

std::size_t Case::bytes_of(bool physical) const {
  const Index length = problem_.shape.back();
  const Index reals = !problem_.real() ? 2 * length : physical ? length : 2 * (length / 2 + 1);
  return problem_.batch * problem_.shape.product() / length * reals * (problem_.single ? 4 : 8);
}

void Case::fill_input() const {
  if (problem_.kind != Kind::real_inverse)
    return fill_bytes(input_.get(), input_bytes(), problem_.single);
  // cuFFT needs a Hermitian spectrum.
  fill_bytes(output_.get(), output_bytes(), problem_.single);
  cufft_of(problem_, Kind::real).run(output_.get(), input_.get());
}

void Case::copy() const { copy_on(job_stream(), input_.get(), output_.get(), bytes_of(true)); }

void Case::run_cufft() const {
  cufft_.run(input_.get(), expected_.get(), problem_.inverse() ? CUFFT_INVERSE : CUFFT_FORWARD);
}

void Case::run(weft::Plan& plan) const {
  if (problem_.inverse()) return plan.backward(input_.get(), output_.get());
  plan.forward(input_.get(), output_.get());
}

double Case::check(weft::Plan& plan) const {
  fill_input();
  cudaMemset(output_.get(), 0xff, output_bytes());
  run(plan);
  run_cufft();
  const auto bytes = static_cast<Index>(output_bytes());
  return problem_.single ? checked_difference<float>(output_.get(), expected_.get(), bytes / 4)
                         : checked_difference<double>(output_.get(), expected_.get(), bytes / 8);
}

}  // namespace bench
