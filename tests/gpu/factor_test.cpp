#include <gtest/gtest.h>

#include "device/cuda/nvrtc.hpp"
#include "schedule/factor_step.hpp"

namespace weft::test {
namespace {

TEST(LongAxisFactors, CompileInBothPrecisions) {
  if (const auto obstacle = detail::nvrtc_obstacle()) GTEST_SKIP() << *obstacle;
  const detail::Factor factor{.length = 8, .highest = 20, .slope = 1, .steepness = 1};
  const auto compiled = [&](ElementType from, ElementType to, const std::string& arrays) {
    const Callback code = detail::factor_callback(factor, {{}, from, to});
    return detail::compile_cuda("namespace weft { struct Point { long long index[8]; }; }\n" +
                                    code.cuda_source + "__global__ void f(weft::Point at, " +
                                    arrays + ") { *out = " + code.cuda_name +
                                    "(*in, at, nullptr); }",
                                {}, 75);
  };
  for (const detail::Compilation& result :
       {compiled(ElementType::float32, ElementType::complex64, "float* in, float2* out"),
        compiled(ElementType::complex128, ElementType::float64, "double2* in, double* out")}) {
    EXPECT_FALSE(result.binary.empty()) << result.log;
  }
}

}  // namespace
}  // namespace weft::test
