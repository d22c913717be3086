#include <gtest/gtest.h>

#include <cstring>

#include "cpu/rig.hpp"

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
    for (const detail::Move& move : stage.moves) {
      for_each_point(move.from.box, [&](const Indices& point) {
        std::byte* element = rig.at(move.from, point, stage.element);
        for (std::size_t i = 0; i < stage.element.bytes; ++i)
          element[i] = std::byte(rig.below(255));
      });
    }
    rig.run(stage);
    Index wrong = 0;
    for (detail::Move& move : stage.moves) {
      move.to.box = move.from.box;
      for_each_point(move.from.box, [&](const Indices& point) {
        wrong += std::memcmp(rig.at(move.from, point, stage.element),
                             rig.at(move.to, point, stage.element), stage.element.bytes) != 0;
      });
    }
    EXPECT_EQ(wrong, 0) << "seed " << seed;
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
    Stage stage{.element = static_cast<ElementType>(type), .add = true};
    const bool complex = is_complex(stage.element.type);
    const Box box = Box::of_shape({2, 90, 110});
    const Piece total = rig.scattered(box, stage.element);
    Field expected = random_field(box.extents(), complex, 0);
    rig.write({total}, box, stage.element, expected);
    for (int term = 1; term <= 3; ++term) {
      const Field field = random_field(box.extents(), complex, term);
      stage.moves.push_back({rig.scattered(box, stage.element), total});
      rig.write({stage.moves.back().from}, box, stage.element, field);
      for (std::size_t i = 0; i < field.values.size(); ++i) expected.values[i] += field.values[i];
    }
    rig.run(stage);
    EXPECT_LE(relative_error(rig.read({total}, box, stage.element), expected),
              error_bound(stage.element.type, 1));
  }
}

}  // namespace
}  // namespace weft::test
