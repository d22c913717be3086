#include "schedule/assembly/rounds.hpp"

#include <gtest/gtest.h>

#include "schedule/assembly/transform.hpp"

namespace weft::detail {
namespace {

/// Whether a transform that changes the order of its axes in place can run in so many rounds.
bool runs_in_rounds(const Indices& shape, int ranks, int rounds) {
  const ProblemOptions options{.in_place = true, .output = {.order = {1, 0}}};
  const Problem problem = make_problem(shape, ElementType::complex128, options, {}, {});
  const Platform platform{
      .ranks = ranks, .rounds = rounds, .accepts = [](auto&&...) { return false; }};
  const std::vector<Program> programs =
      transform_programs(problem, decompose(problem, {}, {ranks}, ranks), platform);
  return std::ranges::none_of(
      programs, [](const Program& program) { return program.workspace_bytes == boundless; });
}

TEST(Rounds, AreGivenUpBeforeTheirMovesRunIntoMillions) {
  EXPECT_TRUE(runs_in_rounds({1024, 1280}, 2, 64));
  EXPECT_FALSE(runs_in_rounds({1024, 1280}, 2, 512));
}

TEST(Rounds, MayHaveMoreMovesWithMorePeers) {
  EXPECT_TRUE(runs_in_rounds({16384, 16384}, 256, 16));
}

}  // namespace
}  // namespace weft::detail
