#include <cstring>

#include "cpu/rig.hpp"
#include "gpu/gpu_test.hpp"

namespace weft::test {
namespace {

using GpuMoves = GpuTest;

TEST_P(GpuMoves, CopyAnyElementBetweenAnyOrders) {
  constexpr std::size_t sizes[] = {1, 2, 4, 8, 16, 3, 40, 48};
  for (int seed = GetParam(); seed < 8 * parts; seed += parts) {
    Rig rig(seed);
    rig.device = Device::gpu;
    Stage stage{.element = {ElementType::opaque, sizes[seed % 8]}};
    const bool many = seed % 5 == 0;
    for (int move = 0; move < (many ? 70 : 2); ++move) {
      const Box box =
          Box::of_shape({1 + rig.below(3), 1 + rig.below(40), 1 + rig.below(many ? 5 : 200)});
      stage.moves.push_back({rig.scattered(box, stage.element), rig.scattered(box, stage.element)});
    }
    for (const detail::Move& move : stage.moves) {
      for_each_point(move.from.box, [&](const Indices& point) {
        std::generate_n(rig.at(move.from, point, stage.element), stage.element.bytes,
                        [&] { return static_cast<std::byte>(rig.below(255)); });
      });
    }
    rig.run(stage);
    Index wrong = 0;
    for (const detail::Move& move : stage.moves) {
      for_each_point(move.from.box, [&](const Indices& point) {
        wrong += std::memcmp(rig.at(move.from, point, stage.element),
                             rig.at(move.to, point, stage.element), stage.element.bytes) != 0;
      });
    }
    EXPECT_EQ(wrong, 0) << "seed " << seed;
  }
}

TEST_P(GpuMoves, AddToOverlappingDestinations) {
  Rig rig(GetParam());
  rig.device = Device::gpu;
  Stage stage{.element = static_cast<ElementType>(GetParam() % 4), .add = true};
  const bool complex = is_complex(stage.element.type);
  const Box box = Box::of_shape({2, 50, 110});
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

INSTANTIATE_TEST_SUITE_P(Parts, GpuMoves, testing::Range(0, parts));

}  // namespace
}  // namespace weft::test
