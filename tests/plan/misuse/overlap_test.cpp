#include "plan/run/overlap.hpp"

#include <array>
#include <random>

#include "plan/helpers.hpp"

namespace weft::test {
namespace {

TEST(Overlap, IsFoundExactly) {
  std::mt19937 engine(world_rank());
  const auto draw = [&](Index least, Index most) {
    return std::uniform_int_distribution(least, most)(engine);
  };
  std::vector<std::byte> memory(4096);
  int overlapping = 0;
  for (int round = 0; round < 2000; ++round) {
    std::ranges::fill(memory, std::byte{0});
    std::array<detail::Side, 2> sides;
    std::array<std::byte*, 2> starts{};
    for (const int which : {0, 1}) {
      const Index bytes = draw(1, 3);
      Layout layout{.box = Box::of_shape({draw(1, 4), draw(1, 4)}),
                    .strides = {draw(1, 30), draw(1, 9)},
                    .batch = draw(1, 2),
                    .batch_stride = draw(0, 50)};
      sides[which] = {layout, Element(ElementType::opaque, bytes)};
      starts[which] = memory.data() + draw(0, 60);
      std::vector<char> slots(layout.size());
      View<char>(slots.data(), layout).for_each_point([&](char& slot, const Indices&, Index) {
        for (Index byte = 0; byte < bytes; ++byte) {
          starts[which][(&slot - slots.data()) * bytes + byte] |= std::byte(1 << which);
        }
      });
    }
    const bool expected = std::ranges::count(memory, std::byte{3}) > 0;
    overlapping += expected ? 1 : 0;
    ASSERT_EQ(detail::share_memory(starts[0], sides[0], starts[1], sides[1]), expected) << round;
  }
  EXPECT_GT(overlapping, 400);
  EXPECT_LT(overlapping, 1600);
}

TEST(Overlap, AllowsTheTwoHalvesOfEachRow) {
  const Placement half{.strides = {128, 1}};
  ComplexPlan<double> plan(
      MPI_COMM_WORLD, {64, 64},
      {.input = half, .output = half, .output_layout = OutputLayout::like_input});
  std::vector<Complex> rows(128 * plan.input_box().extent(0));
  const View<Complex> left = plan.input_view(rows.data());
  const View<Complex> right = plan.output_view(rows.data() + 64);
  set(left, wave({64, 64}, {3, 5}));
  plan.forward(left, right);
  EXPECT_LT(deviation(right, spike({3, 5}, 4096)), 1e-11);
  EXPECT_EQ(deviation(left, wave({64, 64}, {3, 5})), 0);
  EXPECT_TRUE(mentions(error_of([&] { plan.forward(left, rows.data() + 63); }), "overlap"));
}

TEST(Overlap, OfSeparateDestinationsIsRefused) {
  std::vector<Complex> source(512, 1.0);
  std::vector<Complex> room(512);
  const auto transform = [&](Index stride, Index second) {
    const Placement output{.strides = {stride}, .separate = true};
    ComplexPlan<double> plan(MPI_COMM_SELF, {256}, {.batch = 2, .output = output});
    const std::array<Buffer, 2> arrays{room.data(), room.data() + second};
    return error_of([&] { plan.forward(source, arrays); });
  };
  EXPECT_EQ(transform(1, 100), "arrays 0 and 1 of the destination overlap");
  EXPECT_EQ(transform(2, 1), "no error");
  EXPECT_EQ(room[1], 256.0);
}

TEST(Overlap, WithTheWorkspaceIsRefused) {
  if (world_size() == 1) GTEST_SKIP() << "one rank needs no workspace";
  ComplexPlan<double> plan(MPI_COMM_WORLD, {8, 8});
  const auto field = plan.make_input();
  const auto spectrum = plan.make_output();
  void* target = is_last_rank() ? plan.workspace().data() : spectrum.data();
  EXPECT_TRUE(mentions(error_of([&] { plan.forward(field, target); }), "overlaps the workspace"));
}

TEST(ShortArrays, AreRefusedAlthoughTheyHaveALayout) {
  ComplexPlan<double> plan(MPI_COMM_WORLD, {8, 8});
  const auto field = plan.make_input();
  const auto spectrum = plan.make_output();
  const View<Complex> view = spectrum;
  Buffer target = view;
  if (is_last_rank()) target.bytes = sizeof(Complex);
  EXPECT_TRUE(mentions(error_of([&] { plan.forward(field, target); }), "holds 1 elements"));
  EXPECT_TRUE(
      mentions(error_of([&] { copy_array(MPI_COMM_WORLD, field, target); }), "holds 16 bytes"));
}

}  // namespace
}  // namespace weft::test
