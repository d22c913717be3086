#include "cpu/move_checks.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>

namespace weft::test {

Index count_miscopied(Rig& rig, const Stage& stage) {
  for (const detail::Move& move : stage.moves) {
    for_each_point(move.from.box, [&](const Indices& point) {
      std::generate_n(rig.at(move.from, point, stage.element), stage.element.bytes,
                      [&] { return static_cast<std::byte>(rig.below(255)); });
    });
  }
  rig.run(stage);
  Index wrong = 0;
  for (detail::Move move : stage.moves) {
    move.to.box = move.from.box;
    for_each_point(move.from.box, [&](const Indices& point) {
      wrong += std::memcmp(rig.at(move.from, point, stage.element),
                           rig.at(move.to, point, stage.element), stage.element.bytes) != 0;
    });
  }
  return wrong;
}

void check_overlapping_sums(Rig& rig, const Box& box, ElementType type) {
  Stage stage{.element = type, .add = true};
  const Piece total = rig.scattered(box, stage.element);
  Field expected = random_field(box.extents(), is_complex(type), 0);
  rig.write({total}, box, stage.element, expected);
  for (int term = 1; term <= 3; ++term) {
    const Field field = random_field(box.extents(), is_complex(type), term);
    stage.moves.push_back({rig.scattered(box, stage.element), total});
    rig.write({stage.moves.back().from}, box, stage.element, field);
    for (std::size_t i = 0; i < field.values.size(); ++i) expected.values[i] += field.values[i];
  }
  rig.run(stage);
  EXPECT_LE(relative_error(rig.read({total}, box, stage.element), expected), error_bound(type, 1));
}

}  // namespace weft::test
