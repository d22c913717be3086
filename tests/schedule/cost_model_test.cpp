#include "schedule/decomposition/cost_model.hpp"

#include <gtest/gtest.h>

#include "weft/plan.hpp"

namespace weft::test {
namespace {

double estimate(const Indices& shape, const Indices& grid) {
  const detail::Problem problem = detail::make_problem(shape, ElementType::complex128, {}, {}, {});
  return detail::estimated_nanoseconds(
      problem, detail::decompose(problem, {}, grid, static_cast<int>(grid.product())));
}

Indices automatic_grid(int ranks, const Indices& shape, ElementType type = ElementType::complex128,
                       Index batch = 1) {
  return dry_run({ranks}, shape, type, {.batch = batch}).grid;
}

TEST(CostModel, ChargesTheNetworkOnlyForWhatLeavesANode) {
  constexpr Index points = 64 * 64;
  // Three axes, two or three sweeps, three quarters of the points, and the peers on other nodes.
  EXPECT_EQ(estimate({64, 64, 64}, {64}), points * (3 * 3 + 2 * 2 + 15) + 48 * 1000);
  EXPECT_EQ(estimate({64, 64, 64}, {4, 16}), points * (3 * 3 + 3 * 2 + 15) + 3 * 1000);
}

TEST(CostModel, LeavesSlabsThatAreUnevenOrSendCrumbs) {
  EXPECT_EQ(automatic_grid(64, {256, 256, 256}), Indices{64});
  EXPECT_EQ(automatic_grid(64, {96, 96, 96}), (Indices{8, 8}));
  EXPECT_EQ(automatic_grid(512, {4096, 4096, 4096}), Indices{512});
  EXPECT_EQ(automatic_grid(512, {512, 512, 32}), (Indices{32, 16}));
}

TEST(CostModel, PicksOneGridForEveryBatchAndPrecision) {
  for (const int ranks : {24, 64, 360, 512}) {
    for (const Index edge : {48, 64, 100, 512}) {
      const Indices shape{edge, edge, edge};
      EXPECT_EQ(automatic_grid(ranks, shape, ElementType::complex64, 6),
                automatic_grid(ranks, shape))
          << ranks << " ranks, edge " << edge;
    }
  }
}

}  // namespace
}  // namespace weft::test
