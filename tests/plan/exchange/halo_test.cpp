#include "weft/halo.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <optional>

#include "plan/exchange/samples.hpp"

namespace weft::test {
namespace {

using Values = std::vector<std::int64_t>;

/// The point that a cell stands for, if any.
std::optional<Indices> wrapped(Indices point, const Box& whole, const Indices& periodic_axes) {
  for (const Index axis : periodic_axes) {
    while (point[axis] < whole.lower[axis]) point[axis] += whole.extent(axis);
    while (point[axis] >= whole.upper[axis]) point[axis] -= whole.extent(axis);
  }
  return whole.contains(point) ? std::optional(point) : std::nullopt;
}

std::int64_t cell_value(int rank, const Indices& point, Index entry) {
  return static_cast<std::int64_t>(fingerprint(point, entry + 10 * rank) >> 24);
}

void check_random_halo(Index seed, Transport transport) {
  SCOPED_TRACE("seed " + std::to_string(seed) + " by " + name_of(transport));
  Dice dice(seed);
  Dice own_dice(seed * 100 + world_rank());
  const Box whole = dice.box(5);
  const auto boxes = dice.tiling(whole);
  Ghosts ghosts;
  for (int axis = 0; axis < whole.dimensions(); ++axis) {
    ghosts.widths.push_back(dice.between(0, whole.dimensions() <= 2 ? 6 : 5 - whole.dimensions()));
    if (!dice.one_in(3)) ghosts.periodic_axes.push_back(axis);
  }
  const Box& mine = boxes[world_rank()];
  Placement placement = random_placement(own_dice, mine.grown(ghosts.widths));
  placement.box = mine;
  const NodesOf nodes(dice.between(0, 3));
  TypedHalo<std::int64_t> halo(MPI_COMM_WORLD, whole, placement, ghosts,
                               {.batch = dice.between(1, 2), .transport = transport});
  const Layout& layout = halo.input_layout();
  Values original(halo.in_place_bytes() / 8 + 8, -1);
  for_each_point(layout, [&](const Indices& point, Index entry) {
    original[layout.offset(point, entry)] = cell_value(world_rank(), point, entry);
  });

  Values filled = original;
  Values summed = original;
  for (int rank = 0; rank < world_size(); ++rank) {
    for_each_point(layout, [&](const Indices& cell, Index entry) {
      const auto point = wrapped(cell, whole, ghosts.periodic_axes);
      if (!point || !boxes[rank].contains(*point)) return;
      filled[layout.offset(cell, entry)] = cell_value(rank, *point, entry);
    });
    const Layout theirs{.box = boxes[rank].grown(ghosts.widths), .batch = layout.batch};
    for_each_point(theirs, [&](const Indices& cell, Index entry) {
      const auto point = wrapped(cell, whole, ghosts.periodic_axes);
      if (!point || !mine.contains(*point) || boxes[rank].contains(cell)) return;
      summed[layout.offset(*point, entry)] += cell_value(rank, cell, entry);
    });
  }
  Values data = original;
  halo.start_fill(data);
  halo.finish();
  EXPECT_TRUE(data == filled);
  data = original;
  halo.start_sum(data);
  halo.finish();
  EXPECT_TRUE(data == summed);
}

TEST(Halo, FillsAndSumsRandomTilings) {
  for (Index seed = 0; seed < 100; ++seed) {
    check_random_halo(seed, host_transports[seed % host_transports.size()]);
  }
}

TEST(Halo, ReachesBeyondItsNeighbour) {
  if (world_size() != 4) GTEST_SKIP() << "needs four ranks";
  TypedHalo<double> halo(MPI_COMM_WORLD, Box::of_shape({8}), {}, {{3}, {0}});
  auto array = halo.make_array();
  halo.interior(array).fill([](Index i) { return i; });
  halo.fill(array);
  if (world_rank() == 0) {
    EXPECT_EQ(std::vector(array.data(), array.data() + 8),
              std::vector<double>({5, 6, 7, 0, 1, 2, 3, 4}));
  }
  array.fill([](Index) { return 1; });
  halo.sum(array);
  halo.interior(array).for_each([](double value, Index) { EXPECT_EQ(value, 4); });
}

TEST(Halo, SumsRepeatWhateverTheThreads) {
  std::vector<float> first;
  for (const int threads : {1, 3, 2}) {
    TypedHalo<float> halo(MPI_COMM_WORLD, Box::of_shape({6, 100, 100}), {}, {{5}, {0, 1, 2}},
                          {.threads = threads});
    std::vector<float> data(halo.input_layout().size());
    for (std::size_t i = 0; i < data.size(); ++i) data[i] = std::sin(1.0F * i + world_rank());
    halo.sum(data);
    if (first.empty()) first = data;
    EXPECT_TRUE(data == first);
  }
}

TEST(Halo, RefusesBadArgumentsOnAllRanks) {
  const auto make = [](const Ghosts& ghosts, const Placement& placement = {}) {
    return TypedHalo<char>(MPI_COMM_WORLD, Box::of_shape({12, 4}), placement, ghosts);
  };
  EXPECT_REFUSED(make({{1, 1, 1}}), "one for each of the 2 axes");
  EXPECT_REFUSED(make({{1, world_rank() - 1}}), "a ghost width cannot be -1");
  EXPECT_REFUSED(make({{1}, {2}}), "no axis 2");
  EXPECT_REFUSED(make({{1 << 30}, {0}}), "periodic images");
  EXPECT_REFUSED(make({{1}}, {.strides = {1, 1}}), "overlaps itself");
  if (world_size() > 1) {
    EXPECT_REFUSED(make({{world_rank()}}), "ghost widths");
  }
  auto halo = make({{1}});
  std::vector<char> interior_only(halo.interior_layout().box.count());
  EXPECT_REFUSED(halo.fill(interior_only), "but the plan needs");
  EXPECT_REFUSED(halo.sum(halo.make_array()), "cannot add");
}

}  // namespace
}  // namespace weft::test
