#include <gtest/gtest.h>

#include "cpu/move_checks.hpp"

namespace weft::test {
namespace {

Box shifted(Box box, Index by) {
  for (Index& corner : box.lower) corner += by;
  for (Index& corner : box.upper) corner += by;
  return box;
}

TEST(Moves, CopyAnyElementBetweenAnyOrders) {
  for (int seed = 0; seed < 70; ++seed) {
    Rig rig(seed);
    rig.settings.threads = 1 + seed % 3;
    constexpr std::size_t sizes[] = {1, 2, 4, 8, 16, 3, 40};
    Stage stage{.element = {ElementType::opaque, sizes[seed % 7]}};
    for (int move = 0; move < 3; ++move) {
      const Box box = Box::of_shape({1 + rig.below(2), 1 + rig.below(40), 1 + rig.below(70)});
      stage.moves.push_back(
          {rig.scattered(box, stage.element), rig.scattered(shifted(box, 5), stage.element)});
    }
    EXPECT_EQ(count_miscopied(rig, stage), 0) << "seed " << seed;
  }
}

TEST(Moves, StreamLargeRowsOfAnyAlignment) {
  Rig rig;
  rig.settings.threads = 2;
  const Box box = Box::of_shape({1, 401, 1001});
  const Box wider = Box::of_shape({1, 401, 1002});
  Stage stage{.element = ElementType::complex128};
  stage.moves = {{rig.dense(box, stage.element), rig.dense(wider, stage.element)}};
  stage.moves[0].to.box = box;
  const Field field = random_field(box.extents(), true, 1);
  rig.write({stage.moves[0].from}, box, stage.element, field);
  rig.run(stage);
  EXPECT_EQ(relative_error(rig.read({stage.moves[0].to}, box, stage.element), field), 0);
}

TEST(Moves, AddToOverlappingDestinations) {
  for (int type = 0; type < 4; ++type) {
    Rig rig(type);
    rig.settings.threads = 3;
    check_overlapping_sums(rig, Box::of_shape({2, 90, 110}), static_cast<ElementType>(type));
  }
}

}  // namespace
}  // namespace weft::test
