#include "weft/redistribution.hpp"

#include <gtest/gtest.h>

#include "plan/exchange/samples.hpp"
#include "support/limits.hpp"

namespace weft::test {
namespace {

using Bytes = std::vector<std::uint8_t>;

/// `background` with the fingerprint of each point in its place.
Bytes painted(Bytes background, const Layout& layout, std::size_t element_bytes) {
  for_each_point(layout, [&](const Indices& point, Index entry) {
    const std::uint64_t hash = fingerprint(point, entry);
    std::uint8_t* element = &background[layout.offset(point, entry) * element_bytes];
    for (std::size_t i = 0; i < element_bytes; ++i) element[i] = (hash >> (56 - i % 8 * 8)) + i / 8;
  });
  return background;
}

void check_random_redistribution(Index seed, Transport transport) {
  SCOPED_TRACE("seed " + std::to_string(seed) + " by " + name_of(transport));
  Dice dice(seed);
  Dice own_dice(seed * 100 + world_rank());
  const Box whole = dice.box(7);
  const std::size_t size = std::array{1, 2, 3, 4, 8, 12, 16, 24, 67}[dice.between(0, 8)];
  const Placement input = random_placement(own_dice, dice.tiling(whole)[world_rank()]);
  const Placement output = random_placement(own_dice, dice.tiling(whole)[world_rank()]);
  const NodesOf nodes(dice.between(0, 3));
  ExchangeOptions options{.batch = dice.between(1, 3),
                          .in_place = dice.one_in(3),
                          .transport = transport,
                          .pipeline_depth = static_cast<int>(dice.between(0, 3))};
  const auto make = [&](std::size_t limit) {
    options.workspace_limit = limit;
    return Redistribution(MPI_COMM_WORLD, whole, {ElementType::opaque, size}, input, output,
                          options);
  };
  Redistribution plan = make(dice.one_in(3) ? least_limit(make) * dice.between(1, 3) : 0);
  for (const Direction direction : {Direction::forward, Direction::backward}) {
    const bool forward = direction == Direction::forward;
    const Layout& from = forward ? plan.input_layout() : plan.output_layout();
    const Layout& to = forward ? plan.output_layout() : plan.input_layout();
    const Bytes original = painted(Bytes(plan.in_place_bytes() + 64, 0xaa), from, size);
    Bytes source = original;
    Bytes other(source.size(), 0x55);
    Bytes& destination = plan.in_place() ? source : other;
    Bytes expected = painted(destination, to, size);
    plan.start(direction, static_cast<void*>(source.data()),
               static_cast<void*>(destination.data()));
    if (own_dice.one_in(2)) plan.progress();
    plan.finish();
    if (plan.in_place() && options.workspace_limit > 0) {
      // Rounds may leave anything where only the source was.
      const Bytes holes = painted(Bytes(source.size(), 0x55), from, size);
      for (std::size_t i = 0; i < holes.size(); ++i) {
        if (holes[i] == original[i]) expected[i] = destination[i];
      }
      expected = painted(expected, to, size);
    }
    EXPECT_TRUE(destination == expected);
    EXPECT_TRUE(plan.in_place() || source == original);
  }
}

TEST(Redistribution, MovesRandomTilingsBitForBit) {
  for (Index seed = 0; seed < 150; ++seed) {
    check_random_redistribution(seed, host_transports[seed % host_transports.size()]);
  }
}

TEST(Redistribution, CrossesANodeInRoundsWhenArraysAreLarge) {
  for (const Indices& order : {Indices{0, 1, 2}, Indices{1, 2, 0}}) {
    const Indices shape{131, 37, 29};
    using Wide = std::array<Index, 32>;
    Placement output{.box = pencil(shape, {world_size()}, 0, world_rank()).box, .order = order};
    TypedRedistribution<Wide> plan(MPI_COMM_WORLD, Box::of_shape(shape), {}, output);
    auto from = plan.make_input();
    auto to = plan.make_output();
    if (plan.report().network_transport == Transport::shared) {
      EXPECT_LT(plan.workspace_bytes(), 4U << 20);
    }
    for (const Index call : {0, 1}) {
      from.for_each_point([&](Wide& value, const Indices& point, Index) {
        value.front() = value.back() = static_cast<Index>(fingerprint(point, call));
      });
      plan.forward(from, to);
      int wrong = 0;
      to.for_each_point([&](const Wide& value, const Indices& point, Index) {
        wrong += value.front() != static_cast<Index>(fingerprint(point, call)) ||
                 value.back() != value.front();
      });
      EXPECT_EQ(wrong, 0);
    }
  }
}

int ramp(Index i, Index j, Index k) { return static_cast<int>(60 * i + 10 * j + k); }

int wrong_in_ramp(const View<int>& array) {
  int wrong = 0;
  array.for_each([&](int value, Index i, Index j, Index k) { wrong += value != ramp(i, j, k); });
  return wrong;
}

TEST(Redistribution, KeepsIndicesUnderEveryAxisOrder) {
  if (world_size() != 6) GTEST_SKIP() << "needs six ranks";
  const Indices shape{4, 6, 10};
  Placement input = pencil(shape, {2, 3}, 2, world_rank());
  Placement output = pencil(shape, {3, 2}, 0, 5 - world_rank());
  input.order = output.order = {0, 1, 2};
  do {
    do {
      TypedRedistribution<int> plan(MPI_COMM_WORLD, Box::of_shape(shape), input, output);
      auto from = plan.make_input();
      auto to = plan.make_output();
      from.fill(ramp);
      plan.forward(from, to);
      EXPECT_EQ(wrong_in_ramp(to), 0);
    } while (std::next_permutation(output.order.begin(), output.order.end()));
  } while (std::next_permutation(input.order.begin(), input.order.end()));
}

TEST(Redistribution, TransposesPencilsWithinRowsAndColumns) {
  const Indices shape{5, 7, 9};
  const Indices grid{world_size() % 2 == 0 ? 2 : 1, world_size() / (world_size() % 2 == 0 ? 2 : 1)};
  for (int axis = 0; axis < 3; ++axis) {
    const int next = (axis + 1) % 3;
    TypedRedistribution<int> plan(
        MPI_COMM_WORLD, Box::of_shape(shape), pencil(shape, grid, axis, world_rank(), true),
        pencil(shape, grid, next, world_rank(), true), {.in_place = true});
    EXPECT_EQ(plan.output_box().extent(next), shape[next]);
    EXPECT_EQ(plan.output_layout().strides[next], 1);
    if (axis < 2) {
      EXPECT_EQ(plan.report().programs[0].peers, grid[axis] - 1);
    }
    auto data = plan.make_input();
    data.fill(ramp);
    plan.forward_in_place(data);
    EXPECT_EQ(wrong_in_ramp({data.data(), plan.output_layout()}), 0);
    plan.backward_in_place(data);
    EXPECT_EQ(wrong_in_ramp(data), 0);
  }
}

TEST(Redistribution, TakesSeparateArraysAndTheCallersWorkspace) {
  const Indices shape{5, 6, 10};
  for (const Transport transport : {Transport::automatic, Transport::datatype}) {
    TypedRedistribution<int> plan(MPI_COMM_WORLD, Box::of_shape(shape), {.separate = true},
                                  pencil(shape, {world_size()}, 0, world_rank()),
                                  {.batch = 2, .transport = transport, .defer_workspace = true});
    std::vector<std::byte> workspace(plan.buffer_workspace_bytes());
    plan.set_workspace(Workspace::wrap(workspace.data(), workspace.size()));
    std::array<Array<int>, 3> fields;
    for (int n = 0; n < 3; ++n) {
      fields[n] = Array<int>(Layout::dense(plan.input_box()));
      fields[n].fill([&](Index i, Index j, Index k) { return ramp(i, j, k) + n; });
    }
    auto to = plan.make_output();
    for (const int first : {1, 2}) {
      plan.forward(std::array<Buffer, 2>{fields[first], fields[0]}, to);
      to.entry(0).for_each([&](int& value, Index, Index, Index) { value -= first; });
      EXPECT_EQ(wrong_in_ramp(to), 0);
    }
  }
}

TEST(Redistribution, RefusesBadArgumentsOnAllRanks) {
  const bool last = world_rank() == world_size() - 1;
  const Box whole = Box::of_shape({12, 4});
  const auto make = [&](const Box& space, const Placement& output,
                        Element element = ElementType::int32) {
    return Redistribution(MPI_COMM_WORLD, space, element, {}, output);
  };
  const Box slab = split_box({12, 4}, {world_size()}, world_rank());
  Box shrunk = slab;
  shrunk.upper[1] -= last ? 1 : 0;
  EXPECT_REFUSED(make(Box::of_shape({12, 0}), {}), "each with at least one point");
  EXPECT_REFUSED(make(whole, {}, ElementType::opaque), "cannot have 0 bytes");
  EXPECT_REFUSED(make(whole, {.box = shrunk}), "the output boxes leave a gap");
  EXPECT_REFUSED(make(whole, {.box = last ? slab.grown({0, 1}) : slab}), "reaches outside");
  if (world_size() > 1) {
    EXPECT_REFUSED(make(whole, {.box = last ? whole : slab}), "the output boxes overlap");
    EXPECT_REFUSED(make(Box::of_shape({12, last ? 5 : 4}), {}), "index space");
    EXPECT_REFUSED(make(whole, last ? Placement{.box = slab} : Placement{}), "output boxes");
  }

  Redistribution plan = make(whole, {.order = {1, 0}});
  std::vector<int> data(100);
  auto input = plan.make_input_of<int>();
  auto output = plan.make_output_of<int>();
  EXPECT_REFUSED(plan.forward(data.data(), data.data() + (last ? 1 : 50)), "overlap");
  EXPECT_REFUSED(plan.forward(last ? output : input, data), "the source lies in");
  EXPECT_REFUSED(plan.finish(), "without a start");
  EXPECT_REFUSED(make(whole, {.strides = {1, 1}}).forward(input, data), "overlaps itself");
  input.fill([](Index i, Index j) { return 4 * i + j; });
  plan.forward(input, output);
  EXPECT_EQ(output(slab.lower[0], 3), 4 * slab.lower[0] + 3);
}

}  // namespace
}  // namespace weft::test
