#include "base/fail.hpp"
#include "cpu/checks.hpp"
#include "gpu/gpu_test.hpp"
#include "support/variable.hpp"

// Long lines. On a small chip they are short enough for the oracle's direct sums.

namespace weft::test {
namespace {

using GpuLevels = GpuTest;

/// A length beyond the small chip: smooth, with a prime that a level takes, or with a larger one.
Index long_length(Rig& rig) {
  constexpr Index factors[] = {2, 2, 2, 3, 4, 5, 7, 8, 16, 17, 29};
  if (rig.below(4) == 0) return 450 + rig.below(600);
  const Index least = rig.below(3) == 0 ? 1100 : 450;
  for (;;) {
    Index length = 1;
    while (length < least) length *= factors[rig.below(std::ssize(factors))];
    if (length <= 2 * least) return length;
  }
}

Transform long_transform(Rig& rig, int axis, ElementType type) {
  Transform transform = random_transform(rig, axis, type, 20);
  const Index shift = transform.kind == Kind::dct1 ? 1 : transform.kind == Kind::dst1 ? -1 : 0;
  const Index length = long_length(rig) + shift;
  for (Index* count : {&transform.samples, &transform.modes}) {
    *count = *count == transform.length ? length : length - rig.below(length / 2);
  }
  transform.length = length;
  return transform;
}

TEST_P(GpuLevels, RandomKindsOnRandomPieces) {
  int in_levels = 0;
  for (int seed = GetParam(); seed < 10 * parts; seed += parts) {
    SCOPED_TRACE(seed);
    Rig rig = small_chip_rig(seed);
    const auto type = static_cast<ElementType>(rig.below(4));
    const int axis = 1 + static_cast<int>(rig.below(2));
    Transform transform = long_transform(rig, axis, type);
    if (transform.kind == Kind::fft && rig.below(3) == 0) {
      transform.twiddle_axis = 3 - axis;
      transform.twiddle_length = 1 + rig.below(5000);
    }
    const Index lines = 1 + rig.below(rig.below(3) == 0 ? 40 : 5);
    check_stage(rig, Box::of_shape({1 + rig.below(2), lines, lines}), type, {transform},
                static_cast<int>(rig.below(2) * rig.below(4)));
    in_levels += contains(rig.description, "in L2") || rig.sweeps > 1 ? 1 : 0;
  }
  EXPECT_GT(in_levels, 5);
}

void check_two_levels(int part, Index lines, const char* method, const char* reported) {
  const ScopedVariable variable("WEFT_GPU_PLANES", method);
  constexpr Index lengths[] = {512, 600, 729};
  const bool strided = part % 2 == 1;
  const bool real = part / 2 % 2 == 1;
  const bool forward = part / 4 % 2 == 0;
  const Index length = lengths[(part / 8 + part % 3) % 3];
  const Transform transform = whole_transform(
      1, real ? Kind::rfft : Kind::fft, forward ? Direction::forward : Direction::backward, length);
  const ElementType type = real && forward ? ElementType::float64 : ElementType::complex128;
  Rig rig = small_chip_rig(part);
  const Box box = Box::of_shape({1, transform.inputs(), lines});
  Stage stage = transform_stage(box, type, {transform});
  const Indices order = strided ? Indices{0, 1, 2} : Indices{0, 2, 1};
  stage.sources = {rig.dense(box, type, order)};
  stage.destinations = {rig.dense(stage.result_box(), stage.result_element(), order)};
  const Field input = random_field(box.extents(), is_complex(type), part);
  EXPECT_LE(relative_error(rig.run(stage, input), expected_of(input, box, transform)),
            error_bound(type, length));
  EXPECT_TRUE(contains(rig.description, reported)) << rig.description;
}

TEST_P(GpuLevels, TwoMeetInTheCache) { check_two_levels(GetParam(), 110, "cache", "in L2"); }

TEST_P(GpuLevels, TwoMeetInACluster) {
  if (detail::gpu_properties().architecture < 90) GTEST_SKIP() << "no clusters";
  check_two_levels(GetParam(), 2, "cluster", "in a cluster");
}

TEST_P(GpuLevels, ThereAndBackAlongOneAxis) {
  for (int seed = GetParam(); seed < 2 * parts; seed += parts) {
    SCOPED_TRACE(seed);
    Rig rig = small_chip_rig(seed);
    const auto type = static_cast<ElementType>(2 + rig.below(2));
    const Transform there = long_transform(rig, 1, type);
    Transform back = there;
    back.direction =
        there.direction == Direction::forward ? Direction::backward : Direction::forward;
    const Box box = Box::of_shape({2, there.inputs(), 1 + rig.below(12)});
    Stage stage = transform_stage(box, type, {there, back});
    stage.sources = rig.tiling(box, type, seed % 4);
    stage.destinations = rig.tiling(box, type, seed % 3);
    const Field input = random_field(box.extents(), true, seed);
    const Field expected = expected_of(expected_of(input, box, there), box, back);
    EXPECT_LE(relative_error(rig.run(stage, input), expected), 2 * error_bound(type, 1))
        << rig.description;
  }
}

INSTANTIATE_TEST_SUITE_P(Parts, GpuLevels, testing::Range(0, parts));

}  // namespace
}  // namespace weft::test
