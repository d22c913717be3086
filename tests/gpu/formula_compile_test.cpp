#include <gtest/gtest.h>

#include "device/cuda/nvrtc.hpp"
#include "gpu/codegen/kernels.hpp"
#include "gpu/stage/own_kernels.hpp"
#include "schedule/assembly/transform.hpp"
#include "schedule/problem/shells.hpp"
#include "weft/operations.hpp"

// The kernels of formulas, solves and shells compile. tests/python/parallel runs them.

namespace weft::test {
namespace {

using namespace detail;

const GpuProperties h100{0, "H100", "", 90, 132, 2048, 65536, 227 << 10, 228 << 10};

/// Gives the kernels of the problem's one stage.
int compile_all(const Problem& problem) {
  const Platform platform{.device = Device::gpu, .accepts = [](auto...) { return true; }};
  const Program program =
      transform_programs(problem, decompose(problem, {}, {1}, 1), platform).front();
  int kernels = 0;
  const auto add_kernel = [&](const KernelSpec& spec) {
    EXPECT_TRUE(compile_kernel(spec.source, h100.architecture).starts_with("\177ELF"));
    ++kernels;
  };
  const auto add_section = [&](const Section& section) {
    add_kernel(section.transforms.empty()
                   ? points_kernel(section)
                   : tile_kernel(section, choose_tile(section, h100, 0).value()));
  };
  Sequence sequence;
  for (const Stage& stage : program.stages) {
    split_at_own_kernels(stage, sequence, {add_section, add_kernel, &h100});
  }
  return kernels;
}

class FormulaKernels : public testing::Test {
  void SetUp() override {
    if (const auto obstacle = nvrtc_obstacle()) GTEST_SKIP() << *obstacle;
  }

 protected:
  ProblemOptions options{.kinds = {Kind::none, Kind::fft}, .batch = 2};
};

TEST_F(FormulaKernels, EveryNodeIsInsideTheTransform) {
  const Formula fields{
      "x = real(v0); y = tan(x) + arcsin(x) + arccos(x) + arctan(x) + tanh(x) + expm1(x)\n"
      "y + log1p(x) + erf(x) + erfc(x) + floor(x) + round(x) + x**x + x % 3 + (k1 <= i0),"
      "sqrt(v1) * c, log(v1) + exp(g) + sin(v0) + minimum(x, inf)",
      {{"c", std::complex(0.0, 1.0)}, ops::later<std::complex<double>>("g")}};
  options.backward.store = {Formula{"abs(v)**2 * batch"}};
  EXPECT_EQ(compile_all(make_problem({4, 8}, ElementType::complex64, options,
                                     Middle{Domain::spectral, {fields}}, {})),
            1);
}

TEST_F(FormulaKernels, SolveHasItsOwnKernel) {
  const std::vector<double> band(4, 1);
  const Middle middle{Domain::spectral, {Tridiagonal{0, band, band, band, {"k1"}}, Formula{"v0"}}};
  EXPECT_EQ(compile_all(make_problem({4, 8}, ElementType::float64, options, middle, {})), 4);
}

int compile_spectrum(const Indices& shape, const ProblemOptions& options, const Shells& shells) {
  Problem problem = make_problem(shape, ElementType::float32, options, {}, {});
  add_shells(problem, shells);
  return compile_all(problem);
}

TEST_F(FormulaKernels, ShellsJoinTheLastTransform) {
  EXPECT_EQ(compile_spectrum({40, 8}, options, {}), 2);
  options.kinds = {};
  EXPECT_EQ(compile_spectrum({20, 64}, options, {.edges = {1, 2, 5}}), 3);
}

TEST_F(FormulaKernels, CrossPowerHasItsOwnKernel) {
  EXPECT_EQ(compile_spectrum({4, 8}, options, {.edges = {1, 2, 5}, .cross = true}), 3);
}

}  // namespace
}  // namespace weft::test
