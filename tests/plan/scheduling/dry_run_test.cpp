#include <gtest/gtest.h>

#include "weft/plan.hpp"

namespace weft::test {
namespace {

double workspace_ratio(const Report& report) {
  return static_cast<double>(report.workspace_bytes) /
         static_cast<double>(report.largest_stage_bytes);
}

TEST(DryRun, SizesBeyond32Bits) {
  const Report report = dry_run({}, {840, 840, 840}, ElementType::float32);
  EXPECT_EQ(report.output.size(), 297057600);
  EXPECT_EQ(report.largest_stage_bytes, 2376460800U);
}

TEST(DryRun, SlabsOnOneNodeTakeTwoSweepsAndOneExchange) {
  const Report report = dry_run({.ranks = 2}, {256, 256, 256}, ElementType::complex128);
  EXPECT_EQ(report.grid, Indices{2});
  for (const ProgramReport& program : report.programs) {
    EXPECT_EQ(program.sweeps, 2);
    EXPECT_EQ(program.exchanges, 1);
    EXPECT_EQ(program.bytes_to_peers, 256 * 256 * 256 * 16 / 4);
  }
}

TEST(DryRun, AMillionRanksMeetOnlyTheirRowAndColumn) {
  const Report report =
      dry_run({1 << 20, 128, 777777}, {16384, 16384, 16384}, ElementType::complex128);
  EXPECT_EQ(report.grid, (Indices{1024, 1024}));
  EXPECT_EQ(report.programs[0].peers, 2 * 1023);
  EXPECT_EQ(report.input.size(), 16 * 16 * 16384);
}

TEST(DryRun, TheAutomaticGridFollowsTheShape) {
  const auto grid = [](int ranks, const Indices& shape, const Options& options = {}) {
    return dry_run({ranks}, shape, ElementType::complex64, options).grid;
  };
  EXPECT_EQ(grid(64, {256, 256, 256}), Indices{64});
  EXPECT_EQ(grid(1024, {256, 256, 256}), (Indices{64, 16}));
  EXPECT_EQ(grid(16, {2, 256, 256}), (Indices{1, 16}));
  EXPECT_EQ(grid(4, {64, 64}, {.kinds = {Kind::fft, Kind::none}}), (Indices{1, 4}));
  EXPECT_EQ(grid(4, {64, 64, 64}, {.first_slab = false}), (Indices{1, 4}));
  EXPECT_EQ(grid(4, {64, 64, 64}, {.first_slab = false, .last_slab = false}), (Indices{2, 2}));
}

TEST(DryRun, TheWorkspaceStaysWithinItsBounds) {
  const Indices shapes[] = {
      {64, 64, 64}, {256, 256, 256}, {360, 200, 130}, {2048, 2048, 2048}, {4096, 4096}};
  for (const Indices& shape : shapes) {
    for (const ElementType type : {ElementType::float32, ElementType::complex128}) {
      for (const bool in_place : {false, true}) {
        for (const int ranks : {1, 2, 3, 8}) {
          const Report slabs =
              dry_run({ranks}, shape, type, {.in_place = in_place, .grid = {ranks}});
          EXPECT_LE(workspace_ratio(slabs), 1.1) << slabs.text();
        }
        for (const Indices& grid : {Indices{8}, Indices{2, 4}, Indices{4, 2}, Indices{4, 6}}) {
          for (const int per_node : {0, 1, 2, 3, 4}) {
            if (grid.size() == shape.size()) continue;
            const Machine machine{static_cast<int>(grid.product()), per_node};
            const Report report =
                dry_run(machine, shape, type, {.in_place = in_place, .grid = grid});
            const bool pipelined_pencils = report.pipeline_depth > 1 && grid.size() > 1;
            EXPECT_LE(workspace_ratio(report), pipelined_pencils ? 3.2 : 2.1)
                << per_node << " per node\n"
                << report.text();
          }
        }
      }
    }
  }
}

TEST(DryRun, PipelinedPencilsReuseWhatHasTravelled) {
  for (const Indices& shape :
       {Indices{256, 256, 256}, Indices{360, 200, 130}, Indices{64, 64, 64}}) {
    for (const Indices& grid : {Indices{2, 4}, Indices{4, 6}, Indices{16, 16}}) {
      for (const int depth : {2, 3, 8}) {
        const Report report =
            dry_run({static_cast<int>(grid.product()), 1}, shape, ElementType::complex128,
                    {.grid = grid, .transport = Transport::pipelined, .pipeline_depth = depth});
        EXPECT_LE(workspace_ratio(report), 3.2)
            << to_string(shape) << " on " << to_string(grid) << ", depth " << depth;
      }
    }
  }
}

TEST(DryRun, EveryLongLineScalesWithTheRanks) {
  constexpr Index prime = 16777259;
  std::vector<std::pair<Index, Options>> cases{{3 << 23, {.modes = {1 << 24}}},
                                               {1 << 25, {.samples = {1 << 24}}}};
  for (int kind = static_cast<int>(Kind::fft); kind <= static_cast<int>(Kind::dht); ++kind) {
    for (const Index n : {Index{1} << 24, prime, 2 * prime}) {
      cases.push_back({n, {.kinds = {static_cast<Kind>(kind)}}});
    }
  }
  for (const auto& [n, options] : cases) {
    const bool real = options.kinds == std::vector{Kind::rfft};
    const ElementType type = real ? ElementType::float64 : ElementType::complex128;
    const std::size_t lines =
        real || options.kinds.empty() || options.kinds[0] == Kind::fft ? 1 : 2;
    for (const int ranks : {3, 16, 128}) {
      const Report report = dry_run({ranks, 8, ranks / 2}, {n}, type, options);
      const std::size_t share = lines * n * 16 / ranks;
      EXPECT_LE(report.largest_stage_bytes, 3.1 * share) << report.text();
      EXPECT_LE(report.workspace_bytes, 6.5 * share) << report.text();
    }
  }
}

TEST(DryRun, ATrillionPointsNeedNoTables) {
  constexpr Index prime = (Index{1} << 40) + 15;
  const Report report =
      dry_run({4096, 64, 1234}, {prime}, ElementType::complex64, {.forward = {{Centre{}}}});
  EXPECT_EQ(report.programs[0].exchanges, 4);
  EXPECT_LE(report.largest_stage_bytes, 2.1 * prime * 8 / 4096);
}

TEST(DryRun, LinesOfZerosAreNotSent) {
  const auto sent = [](const Indices& modes) {
    return dry_run({4}, {192, 192, 192}, ElementType::complex64, {.modes = modes})
        .programs[1]
        .bytes_to_peers;
  };
  EXPECT_EQ(sent({128, 128, 128}) * 9, sent({}) * 4);
}

}  // namespace
}  // namespace weft::test
