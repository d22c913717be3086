#include <algorithm>

#include "base/fail.hpp"
#include "cpu/checks.hpp"
#include "device/cuda/driver.hpp"
#include "gpu/gpu_test.hpp"
#include "gpu/shapes/tile_shape.hpp"
#include "support/variable.hpp"

// Two axes in one kernel.

namespace weft::test {
namespace {

using GpuPlanes = GpuTest;

bool has_clusters() { return detail::gpu_properties().architecture >= detail::hopper; }

void check_random_planes(int part, const char* method) {
  const ScopedVariable variable("WEFT_GPU_PLANES", method);
  for (int seed = part; seed < 3 * parts; seed += parts) {
    SCOPED_TRACE(seed);
    Rig rig = gpu_rig(seed);
    const auto type = static_cast<ElementType>(rig.below(4));
    const Index longest = seed % 2 == 0 ? 200 : 40;
    const auto smooth_transform = [&](int axis, ElementType input) {
      for (;;) {
        const Transform transform = random_transform(rig, axis, input, longest);
        if (detail::is_smooth(transform.length)) return transform;
      }
    };
    const Box box = Box::of_shape({2, 1 + rig.below(seed % 2 == 0 ? 2 : 300), 1, 1});
    const Transform first = smooth_transform(2 + seed % 3 % 2, type);
    const ElementType between = transform_stage(box, type, {first}).steps[0].element.type;
    check_stage(rig, box, type, {first, smooth_transform(5 - first.axis, between)}, seed % 4);
  }
}

TEST_P(GpuPlanes, RandomOnesThroughTheCache) { check_random_planes(GetParam(), "cache"); }

TEST_P(GpuPlanes, RandomOnesInACluster) {
  if (!has_clusters()) GTEST_SKIP() << "no clusters";
  check_random_planes(GetParam(), "cluster");
}

TEST_P(GpuPlanes, ClustersOfEverySize) {
  if (!has_clusters()) GTEST_SKIP() << "no clusters";
  const ScopedVariable variable("WEFT_GPU_PLANES", "cluster");
  const int size = 2 << GetParam() % 4;
  const bool real = GetParam() / 4 % 2 == 1;
  const bool forward = GetParam() / 8 == 0;
  const auto direction = forward ? Direction::forward : Direction::backward;
  // No cluster divides 61 or 63 lines evenly.
  std::vector transforms{
      whole_transform(3, real ? Kind::rfft : Kind::fft, direction, real ? 120 : 63),
      whole_transform(2, Kind::fft, direction, Index{30} * size)};
  if (!forward) std::ranges::reverse(transforms);
  Rig rig = gpu_rig(GetParam());
  check_stage(rig, Box::of_shape({1, 2, 1, 1}),
              real && forward ? ElementType::float64 : ElementType::complex128, transforms, 0);
  EXPECT_TRUE(contains(rig.description, detail::concat("cluster of ", size, " blocks")))
      << rig.description;
  EXPECT_EQ(rig.sweeps, 1);
}

INSTANTIATE_TEST_SUITE_P(Parts, GpuPlanes, testing::Range(0, parts));

}  // namespace
}  // namespace weft::test
