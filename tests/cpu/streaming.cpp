#include <gtest/gtest.h>

#include "base/fail.hpp"
#include "cpu/checks.hpp"
#include "cpu/rig.hpp"

namespace weft::test {
namespace {

/// The variant that streams results from 32 KiB on.
constexpr int eager_variant = 2;

/// Of the transforms whose sums are cheap.
Transform short_transform(Rig& rig, int axis, ElementType type) {
  Transform transform = random_transform(rig, axis, type, 32);
  while (transform.kind == Kind::rfft && transform.direction == Direction::backward && axis != 3) {
    transform = random_transform(rig, axis, type, 32);
  }
  return transform;
}

TEST(Streaming, RandomLinesAndPlanesAtAnyAlignment) {
  on_every_target([] {
    for (int seed = 0; seed < 60; ++seed) {
      SCOPED_TRACE(seed);
      Rig rig(seed);
      rig.settings.variant = eager_variant;
      rig.settings.threads = 1 + seed % 2;
      const auto type = static_cast<ElementType>(rig.below(4));
      const int axis = seed % 3 == 0 ? 3 : 2;
      std::vector transforms{short_transform(rig, axis, type)};
      Index lines = 12'000 / transforms[0].length;
      Indices shape{1, 2 + rig.below(3), 1, 1};
      if (seed % 3 == 2 && is_complex(type)) {
        transforms.insert(transforms.begin(),
                          whole_transform(3, Kind::fft, Direction::forward, 9 + rig.below(24)));
        shape[1] = lines / transforms[0].length + 1;
      } else {
        shape[5 - axis] = lines / shape[1] + rig.below(16);
      }
      check_stage(rig, Box::of_shape(shape), type, transforms, static_cast<int>(rig.below(3)));
    }
  });
}

void check_dense(Rig& rig, const Indices& shape, ElementType type,
                 const std::vector<Transform>& transforms, Index shift, bool in_place) {
  SCOPED_TRACE(detail::concat(shape, " of ", type, ", shifted by ", shift));
  const Field input = random_field(shape, is_complex(type), 4);
  Field expected = input;
  for (const Transform& transform : transforms) expected = expected_of(expected, {}, transform);
  Stage stage = transform_stage(Box::of_shape(shape), type, transforms);
  on_every_target([&] {
    stage.sources = {rig.dense(stage.box, type)};
    stage.destinations = stage.sources;
    if (!in_place) {
      stage.destinations = {rig.dense(stage.steps.back().box, stage.steps.back().element)};
    }
    stage.destinations[0].offset += shift;
    if (in_place) stage.sources = stage.destinations;
    EXPECT_LE(relative_error(rig.run(stage, input), expected), 2 * error_bound(type, 1));
  });
}

TEST(Streaming, TilesOfOneGroupJoinIntoRows) {
  for (const Index lines : {64, 65, 71, 83}) {
    Rig rig;
    rig.settings.variant = eager_variant;
    check_dense(rig, {1, 128, lines}, ElementType::complex64,
                {whole_transform(1, Kind::fft, Direction::forward, 128)}, lines % 4 * 12, false);
  }
}

TEST(Streaming, PaddedLinesJoinIntoOneRun) {
  for (const Index shift : {0, 8, 40}) {
    Rig rig;
    rig.settings.variant = eager_variant;
    check_dense(rig, {1, 41, 128}, ElementType::complex128,
                {whole_transform(2, Kind::fft, Direction::backward, 128)}, shift, false);
  }
}

TEST(Streaming, HalfSpectraLeaveAsWholePlanes) {
  for (const Index shift : {0, 20}) {
    Rig rig;
    rig.settings.variant = eager_variant;
    check_dense(rig, {1, 20, 16, 64}, ElementType::float32,
                {whole_transform(3, Kind::rfft, Direction::forward, 64),
                 whole_transform(2, Kind::fft, Direction::forward, 16)},
                shift, false);
    EXPECT_NE(rig.description.find("streamed by blocks"), std::string::npos) << rig.description;
  }
}

/// A piece for each `width` elements of the last axis, at even distances, in two halves of axis 1.
std::vector<Piece> in_tile_order(Rig& rig, const Box& box, Element element, Index width) {
  std::vector<Piece> pieces;
  const Index middle = box.extent(1) / 2 - rig.below(2);
  for (const bool upper : {false, true}) {
    Box tile = box;
    (upper ? tile.lower : tile.upper)[1] = middle;
    for (; tile.lower[3] < box.upper[3]; tile.lower[3] += width) {
      tile.upper[3] = std::min(tile.lower[3] + width, box.upper[3]);
      pieces.push_back(rig.dense(tile, element, {0, 2, 1, 3}));
    }
  }
  return pieces;
}

TEST(Streaming, TileOrderOnEitherSide) {
  on_every_target([] {
    for (int seed = 0; seed < 48; ++seed) {
      SCOPED_TRACE(seed);
      Rig rig(seed);
      rig.settings.variant = seed % 4 == 3 ? 0 : eager_variant;
      rig.settings.threads = seed % 5 == 0 ? 3 : 1;
      const ElementType type = seed % 2 == 0 ? ElementType::complex128 : ElementType::complex64;
      const Index width = (rig.below(2) == 0 ? 128 : 256) / static_cast<Index>(size_of(type));
      const Indices shape{1, 12, 10, 128 + (rig.below(2) == 0 ? 0 : rig.below(40))};
      const int axis = 1 + seed % 3;
      const Transform transform = whole_transform(axis, Kind::fft, Direction::forward, shape[axis]);
      Stage stage = transform_stage(Box::of_shape(shape), type, {transform});
      std::vector dense{rig.dense(stage.box, type)};
      dense[0].offset += 16 * rig.below(2);
      stage.sources = stage.destinations = in_tile_order(rig, stage.box, type, width);
      if (const Index side = rig.below(5); side < 4)
        (side < 2 ? stage.sources : stage.destinations) = dense;
      const Field input = random_field(shape, true, seed);
      EXPECT_LE(relative_error(rig.run(stage, input), expected_of(input, {}, transform)),
                error_bound(type, shape[axis]))
          << rig.description;
    }
  });
}

TEST(Streaming, RowsThatShareCacheSets) {
  for (const bool in_place : {false, true}) {
    for (const Index shift : {0, 16}) {
      Rig rig;
      rig.settings.variant = eager_variant;
      check_dense(rig, {1, 64, 1024}, ElementType::complex128,
                  {whole_transform(1, Kind::fft, Direction::backward, 64)}, shift, in_place);
    }
  }
}

// Either level may have more butterflies, and the first may have no twiddles.
TEST(Streaming, TilesOfTwoLevelsThatTakeTurns) {
  for (const Index length : {36, 64, 70, 96, 128, 160, 225}) {
    for (const ElementType type : {ElementType::complex64, ElementType::complex128}) {
      for (const Index shift : {0, 16}) {
        Rig rig;
        rig.settings.variant = eager_variant;
        Transform transform = whole_transform(2, Kind::fft, Direction::backward, length);
        transform.scale = shift == 0 ? 1 : 0.25;
        check_dense(rig, {1, 2, length, 168}, type, {transform}, shift, false);
      }
    }
  }
}

TEST(Streaming, RowsOfWholeCacheLinesThatEndWithinAGroup) {
  for (const Index lines : {24, 40, 136}) {
    Rig rig;
    rig.settings.variant = eager_variant;
    check_dense(rig, {1, 9, 20, lines}, ElementType::complex64,
                {whole_transform(2, Kind::fft, Direction::forward, 20)}, 0, false);
  }
}

}  // namespace
}  // namespace weft::test
