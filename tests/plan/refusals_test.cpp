#include <cstdlib>

#include "comm/channel.hpp"
#include "helpers.hpp"

namespace weft::test {
namespace {

std::string planning_error(const Indices& shape, const Options& options = {},
                           ElementType type = ElementType::complex128) {
  std::string error = error_of([&] { Plan(MPI_COMM_WORLD, shape, type, options); });
  std::string first = error;
  detail::Channel(MPI_COMM_WORLD).broadcast(first, 0);
  EXPECT_EQ(error, first);
  return error;
}

TEST(Refusals, BadProblemsNameTheirCause) {
  const Index huge = Index{1} << 40;
  EXPECT_TRUE(mentions(planning_error({4, 0, 4}), "axis 1 of the shape 4x0x4 has no points"));
  EXPECT_TRUE(mentions(planning_error({}), "1 to 8 axes"));
  EXPECT_TRUE(mentions(planning_error({huge, huge}), "overflows"));
  EXPECT_TRUE(mentions(planning_error({4}, {}, ElementType::int16), "not int16"));
  EXPECT_TRUE(
      mentions(error_of([] { RealToRealPlan<float>(MPI_COMM_WORLD, {4}); }), "use RealPlan"));
  const std::pair<Options, const char*> cases[] = {
      {{.kinds = {Kind::fft, Kind::fft}}, "2 kinds are given for 3 axes"},
      {{.kinds = {Kind::rfft}}, "rfft needs real input"},
      {{.kinds = {Kind::dct1}}, "dct1 needs 2 points"},
      {{.modes = {4, 5, 1}}, "cannot have 5 modes"},
      {{.kinds = {Kind::dht}, .modes = {4, 3, 1}}, "axis 1 has the kind dht"},
      {{.kinds = {Kind::hc2r}, .samples = {3, 4, 1}}, "cannot have fewer samples"},
      {{.batch = 0}, "batch must be at least 1"},
      {{.input = {.box = Box{{0, 0, 0}, {5, 4, 1}}}}, "reaches outside"},
      {{.input = {.strides = {1, -1, 1}}}, "positive numbers"},
      {{.input = {.order = {0, 0, 1}}}, "each of the 3 axes once"},
      {{.grid = {17}}, "the grid 17 does not have"},
      {{.whole_axes = {0}}, "axis 0 is transformed"},
      {{.forward = {.store = {ops::sum_batch(2)}}}, "groups of 2"},
      {{.forward = {.store = {ops::convert<std::int8_t>()}}}, "first on load"},
      {{.forward = {.load = {ops::convert<std::int8_t>()}}}, "the transform takes complex128"},
      {{.forward = {.load = {ops::cuda("", "f")}}}, "no CPU form"},
      {{.engine = Engine::cufft}, "the engine 'cufft'"},
      {{.transport = Transport::ipc}, "the transport 'ipc'"}};
  for (const auto& [options, words] : cases)
    EXPECT_TRUE(mentions(planning_error({4, 4, 1}, options), words));
}

TEST(Refusals, OneRanksMistakeReachesAll) {
  if (world_size() == 1) GTEST_SKIP() << "needs peers";
  EXPECT_TRUE(mentions(planning_error({4, is_last_rank() ? 0 : 4}), "has no points"));
  EXPECT_TRUE(mentions(planning_error({4, is_last_rank() ? 5 : 4}), "rank 0 has 'shape: 4x4'"));
  EXPECT_TRUE(mentions(planning_error({4, 4}, {.norm = is_last_rank() ? Norm::ortho : Norm::none}),
                       "'norm: ortho'"));
  Box box = split_box({32, 4}, {world_size()}, world_rank());
  box.lower[0] += is_last_rank() ? 1 : 0;
  EXPECT_TRUE(mentions(planning_error({32, 4}, {.input = {.box = box}}), "gap"));
  box.lower[0] -= is_last_rank() ? 2 : 0;
  EXPECT_TRUE(mentions(planning_error({32, 4}, {.input = {.box = box}}), "overlap"));
  EXPECT_EQ(planning_error({4, 4}), "no error");
}

TEST(Refusals, UnknownVariablesAreNamed) {
  setenv("WEFT_TRANSPORT", is_last_rank() ? "pigeon" : "P2P", 1);
  EXPECT_TRUE(mentions(planning_error({4, 4}), "WEFT_TRANSPORT: unknown transport 'pigeon'"));
  setenv("WEFT_TRANSPORT", "P2P", 1);
  EXPECT_EQ(ComplexPlan<float>(MPI_COMM_WORLD, {4, 4}).report().transport, Transport::p2p);
  unsetenv("WEFT_TRANSPORT");
}

TEST(Refusals, BadArraysLeaveTheOutputUntouched) {
  RealPlan<double> plan(MPI_COMM_WORLD, {26, 26, 6}, on_test_device({.grid = {world_size()}}));
  auto field = plan.make_input();
  auto spectrum = plan.make_output();
  const Array<double> turned(Layout::dense(plan.input_box(), {2, 1, 0}), plan.device());
  set(field, constant(1));
  set(spectrum, constant(7));
  const auto with = [&](const Buffer& source, const Buffer& target) {
    return error_of(
        [&] { is_last_rank() ? plan.forward(source, target) : plan.forward(field, spectrum); });
  };
  EXPECT_TRUE(mentions(with(field.span().subspan(1), spectrum), "the source holds"));
  EXPECT_TRUE(mentions(with(field, spectrum.span().subspan(1)), "the destination holds"));
  EXPECT_TRUE(mentions(with(nullptr, spectrum), "null pointer"));
  EXPECT_TRUE(
      mentions(with(spectrum, field), "has complex128 elements, but the plan needs float64"));
  EXPECT_TRUE(mentions(with(turned, spectrum), "the source lies in"));
  EXPECT_TRUE(mentions(with(field, std::as_const(spectrum).view()), "read-only"));
  EXPECT_TRUE(mentions(with(static_cast<void*>(spectrum.data() + 1), spectrum), "overlap"));
  EXPECT_TRUE(
      mentions(with(static_cast<void*>(reinterpret_cast<char*>(field.data()) + 1), spectrum),
               "not aligned"));
  EXPECT_EQ(deviation(spectrum, constant(7)), 0);
  EXPECT_EQ(with(field, spectrum), "no error");
  EXPECT_LT(deviation(spectrum, spike({0, 0, 0}, 26 * 26 * 6)), 1e-10);
}

TEST(Refusals, RanksMustRunTheSameDirection) {
  if (world_size() == 1) GTEST_SKIP() << "needs peers";
  ComplexPlan<float> plan(MPI_COMM_WORLD, {8, 8}, on_test_device());
  auto field = plan.make_input();
  auto spectrum = plan.make_output();
  EXPECT_TRUE(mentions(error_of([&] {
                         is_last_rank() ? plan.backward(spectrum, field)
                                        : plan.forward(field, spectrum);
                       }),
                       "some call forward and some backward"));
}

TEST(Refusals, OneArrayOnBothSidesWorksOrIsRefused) {
  for (const auto layout : {OutputLayout::transposed, OutputLayout::like_input}) {
    for (const Indices& order : {Indices{0, 1, 2}, Indices{2, 1, 0}}) {
      ComplexPlan<double> plan(
          MPI_COMM_WORLD, {7, 5, 11},
          on_test_device({.output = {.order = order}, .output_layout = layout}));
      const TestArray memory(ElementType::complex128, plan.in_place_bytes());
      set(plan.input_view(memory.data()), wave({7, 5, 11}, {1, 2, 3}));
      const std::string error = error_of([&] { plan.forward_in_place(memory.buffer()); });
      if (error == "no error") {
        EXPECT_LT(deviation(plan.output_view(memory.data()), spike({1, 2, 3}, 385)), 1e-12);
      } else {
        EXPECT_TRUE(mentions(error, "set the option in_place"));
      }
    }
  }
}

TEST(Refusals, APlanTooLargeForMemoryFailsOnAllRanks) {
  EXPECT_TRUE(
      mentions(planning_error({1 << 16, 1 << 16, 1 << 12}, {}, ElementType::float64), "bytes"));
}

}  // namespace
}  // namespace weft::test
