#include "cpu/move_checks.hpp"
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
    EXPECT_EQ(count_miscopied(rig, stage), 0) << "seed " << seed;
  }
}

TEST_P(GpuMoves, AddToOverlappingDestinations) {
  Rig rig(GetParam());
  rig.device = Device::gpu;
  check_overlapping_sums(rig, Box::of_shape({2, 50, 110}),
                         static_cast<ElementType>(GetParam() % 4));
}

INSTANTIATE_TEST_SUITE_P(Parts, GpuMoves, testing::Range(0, parts));

}  // namespace
}  // namespace weft::test
