#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "cpu/checks.hpp"
#include "gpu/gpu_test.hpp"
#include "support/variable.hpp"

namespace weft::test {
namespace {

using GpuStages = GpuTest;

/// Copies of a line, each with a factor of its own that rounds nothing.
Field copies_of(const Field& line, Index lines) {
  Field field{{lines, line.shape[1]}, {}};
  for (Index copy = 0; copy < lines; ++copy) {
    const long double factor = (copy % 2 == 0 ? 1 : -1) * std::ldexp(1.0L, copy / 2 % 5);
    for (const Exact& value : line.values) field.values.push_back(value * factor);
  }
  return field;
}

/// A Fourier transform whose kind, direction, precision and orders the rig picks.
void check_length(Rig& rig, Index length) {
  const Kind kind = rig.below(2) == 0 ? Kind::fft : Kind::rfft;
  const auto direction = static_cast<Direction>(rig.below(2));
  const auto precision = static_cast<ElementType>(rig.below(2));
  const bool real = kind == Kind::rfft && direction == Direction::forward;
  const Transform transform = whole_transform(1, kind, direction, length);
  const Index count = kind == Kind::rfft && !real ? length / 2 + 1 : length;
  const Field line = random_field({1, count}, !real, length);
  const Index lines = 37;
  Stage stage = transform_stage(Box::of_shape({lines, count}),
                                real ? precision : complex_type(precision), {transform});
  const auto order = [&] { return rig.below(2) == 0 ? Indices{0, 1} : Indices{1, 0}; };
  stage.sources = {rig.dense(stage.box, stage.element, order())};
  stage.destinations = {rig.dense(stage.steps[0].box, stage.steps[0].element, order())};
  const Field found = rig.run(stage, copies_of(line, lines));
  EXPECT_LE(relative_error(found, copies_of(expected_of(line, {}, transform), lines)),
            error_bound(precision, length))
      << detail::concat(direction, " ", kind, " of ", length, " in ", precision, ": ",
                        rig.description);
}

TEST_P(GpuStages, EverySmoothLengthTakesOneSweep) {
  int number = 0;
  for (int length = 1; length <= 512; ++length) {
    if (!detail::is_smooth(length) || number++ % parts != GetParam()) continue;
    Rig rig = number / parts % 2 == 0 ? gpu_rig(length) : small_cache_rig(length);
    check_length(rig, length);
    EXPECT_EQ(rig.sweeps, 1) << length;
  }
}

TEST_P(GpuStages, ShortLinesWithLargePrimesTakeOneSweep) {
  int number = 0;
  for (int length = 17; length <= 1024; length += length < 140 ? 1 : 29) {
    if (detail::is_smooth(length) || number++ % parts != GetParam()) continue;
    Rig rig = number / parts % 2 == 0 ? gpu_rig(length) : small_cache_rig(length);
    check_length(rig, length);
    EXPECT_EQ(rig.sweeps, 1) << length;
  }
}

TEST_P(GpuStages, LongAndAwkwardLengths) {
  constexpr int lengths[parts] = {768,  1024, 1536, 2048, 2197, 3125, 4096, 5040,
                                  8192, 17,   34,   131,  257,  511,  1009, 4099};
  Rig rig = gpu_rig(GetParam());
  check_length(rig, lengths[GetParam()]);
  EXPECT_FALSE(contains(rig.description, "cuFFT")) << rig.description;
}

// Odd and even radices and counts of butterflies pair their points differently.
TEST_P(GpuStages, RealLinesWithMirroredPasses) {
  constexpr int lengths[parts] = {2,   6,   24,  50,  90,   128,  250,  294,
                                  384, 486, 512, 600, 1024, 1536, 2048, 4096};
  int mirrored = 0;
  for (const Direction direction : {Direction::forward, Direction::backward}) {
    for (const int variant : {0, 1}) {
      Rig rig = small_cache_rig(GetParam(), variant);
      const auto precision = static_cast<ElementType>((GetParam() + variant) % 2);
      check_stage(rig, Box::of_shape({1, 9, 1}),
                  direction == Direction::forward ? precision : complex_type(precision),
                  {whole_transform(2, Kind::rfft, direction, lengths[GetParam()])}, 0);
      mirrored += contains(rig.description, "mirror images") ? 1 : 0;
    }
  }
  EXPECT_EQ(mirrored > 0, GetParam() > 0);
}

TEST_P(GpuStages, CosineAndSineKinds) {
  const auto kind = static_cast<Kind>(static_cast<int>(Kind::dct1) + GetParam() / 2);
  const auto direction = static_cast<Direction>(GetParam() % 2);
  const Index shift = kind == Kind::dct1 ? 1 : kind == Kind::dst1 ? -1 : 0;
  for (const Index length : {2, 3, 12, 45, 38, 256}) {
    Rig rig = gpu_rig(static_cast<int>(length) + GetParam());
    Transform transform = whole_transform(1, kind, direction, length + shift);
    transform.orthogonal = rig.below(2) == 0;
    check_stage(rig, Box::of_shape({19, 1}), static_cast<ElementType>(rig.below(4)), {transform},
                0);
  }
}

TEST_P(GpuStages, HalfComplexAndHartleyKinds) {
  const auto kind = static_cast<Kind>(static_cast<int>(Kind::r2hc) + GetParam() % 3);
  constexpr Index lengths[] = {2, 45, 38, 256, 1, 3, 12, 17};
  Rig rig = gpu_rig(GetParam());
  for (const Direction direction : {Direction::forward, Direction::backward}) {
    Transform transform = whole_transform(1, kind, direction, lengths[GetParam() % 8]);
    transform.orthogonal = rig.below(2) == 0;
    check_stage(rig, Box::of_shape({19, 1}), static_cast<ElementType>(rig.below(4)), {transform},
                0);
  }
}

TEST_P(GpuStages, RandomTransformsOnRandomPieces) {
  for (int seed = GetParam(); seed < 12 * parts; seed += parts) {
    SCOPED_TRACE(seed);
    Rig rig = seed % 3 == 1 ? small_cache_rig(seed, seed / 3)
                            : gpu_rig(seed, seed % 7 == 0 ? Engine::cufft : Engine::weft);
    rig.settings.variant = seed;
    const int dimensions = 1 + static_cast<int>(rig.below(3));
    const Index longest = dimensions == 1 ? 300 : dimensions == 2 ? 64 : 24;
    Box box{{rig.below(3)}, {3 + rig.below(dimensions == 1 ? 200 : 2)}};
    for (int axis = 1; axis <= dimensions; ++axis) {
      box.lower.push_back(rig.below(5));
      box.upper.push_back(5 + rig.below(longest));
    }
    const auto type = static_cast<ElementType>(rig.below(4));
    Transform transform =
        random_transform(rig, 1 + static_cast<int>(rig.below(dimensions)), type, longest);
    if (dimensions > 1 && transform.kind == Kind::fft && rig.below(2) == 0) {
      transform.twiddle_axis = transform.axis % dimensions + 1;
      transform.twiddle_length = 1 + rig.below(5000);
    }
    const Index cuts = seed % 13 == 0 ? 200 : rig.below(2) * rig.below(6);
    check_stage(rig, box, type, {transform}, static_cast<int>(cuts));
  }
}

TEST_P(GpuStages, LibrariesDoEveryKindAndLength) {
  constexpr int lengths[parts / 2] = {2, 17, 30, 131, 256, 1009, 1331, 8192};
  const Engine engine = GetParam() % 2 == 0 ? Engine::cufft : Engine::vkfft;
  if (const auto obstacle = gpu_engine_obstacle(engine)) GTEST_SKIP() << *obstacle;
  Rig rig = gpu_rig(GetParam(), engine);
  check_length(rig, lengths[GetParam() / 2]);
  const auto type = static_cast<ElementType>(rig.below(4));
  check_stage(rig, Box::of_shape({3, 1, 5}), type, {random_transform(rig, 1, type, 100)}, 2);
}

TEST_P(GpuStages, ThereAndBackAlongOneAxis) {
  for (int seed = GetParam(); seed < 3 * parts; seed += parts) {
    SCOPED_TRACE(seed);
    Rig rig = gpu_rig(seed);
    const auto type = static_cast<ElementType>(rig.below(4));
    const Transform there = random_transform(rig, 1, type, 200);
    Transform back = there;
    back.direction =
        there.direction == Direction::forward ? Direction::backward : Direction::forward;
    const bool forward = there.direction == Direction::forward;
    const Index modes = there.kind == Kind::rfft ? there.modes / 2 + 1 : there.modes;
    const Box box = Box::of_shape({2, forward ? there.samples : modes, 21});
    Stage stage = transform_stage(box, type, {there, back});
    stage.sources = rig.tiling(box, type, seed % 4);
    stage.destinations = rig.tiling(box, type, seed % 3);
    const Field input = random_field(box.extents(), is_complex(type), seed);
    const Field expected = expected_of(expected_of(input, box, there), box, back);
    EXPECT_LE(relative_error(rig.run(stage, input), expected), 2 * error_bound(type, 1))
        << rig.description;
  }
}

TEST_P(GpuStages, CufftDoesAllAxesInOneCall) {
  const auto direction = static_cast<Direction>(GetParam() % 2);
  const bool real = GetParam() / 2 % 2 == 1;
  const bool dense = GetParam() / 4 % 2 == 1;
  const auto precision = static_cast<ElementType>(GetParam() / 8);
  const Index length = 9 + GetParam() % 3;
  const bool forward = direction == Direction::forward;
  std::vector transforms{whole_transform(3, real ? Kind::rfft : Kind::fft, direction, length),
                         whole_transform(2, Kind::fft, direction, 17),
                         whole_transform(1, Kind::fft, direction, 6)};
  if (!forward) std::ranges::reverse(transforms);
  transforms[0].scale = GetParam() % 3 == 0 ? 0.25 : 1;
  const Box box = Box::of_shape({2, 6, 17, real && !forward ? length / 2 + 1 : length});
  const ElementType type = real && forward ? precision : complex_type(precision);
  Rig rig = gpu_rig(GetParam(), Engine::cufft);
  Stage stage = transform_stage(box, type, transforms);
  const detail::Step& last = stage.steps.back();
  stage.sources = {dense ? rig.dense(box, type) : rig.scattered(box, type)};
  stage.destinations = {dense ? rig.dense(last.box, last.element)
                              : rig.scattered(last.box, last.element)};
  const Field input = random_field(box.extents(), is_complex(type), 1);
  Field expected = input;
  for (const Transform& transform : transforms) expected = expected_of(expected, box, transform);
  EXPECT_LE(relative_error(rig.run(stage, input), expected), error_bound(type, 17));
  if (dense) {
    EXPECT_EQ(rig.sweeps, 3 + (real && !forward) + (transforms[0].scale != 1)) << rig.description;
  }
}

INSTANTIATE_TEST_SUITE_P(Parts, GpuStages, testing::Range(0, parts));

}  // namespace
}  // namespace weft::test
