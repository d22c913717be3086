#include "plan/helpers.hpp"

namespace weft::test {
namespace {

TEST(Sides, EachDirectionHasItsOwn) {
  const Operations backward{.load = {ops::convert<std::complex<float>>()},
                            .store = {ops::squared_magnitude(), ops::sum_batch(4, true)}};
  const ComplexPlan<double> plan(MPI_COMM_WORLD, {8, 6}, {.batch = 4, .backward = backward});
  EXPECT_EQ(plan.destination(Direction::forward).element, ElementType::complex128);
  EXPECT_EQ(plan.destination(Direction::forward).batch, 4);
  EXPECT_FALSE(plan.source(Direction::forward).accumulates);

  const SideInfo source = plan.source(Direction::backward);
  EXPECT_EQ(source.element, ElementType::complex64);
  EXPECT_EQ(source.bytes, 8U * 4 * plan.output_box().count());

  const SideInfo destination = plan.destination(Direction::backward);
  EXPECT_EQ(destination.element, ElementType::float64);
  EXPECT_EQ(destination.batch, 1);
  EXPECT_EQ(destination.layout.batch, 1);
  EXPECT_EQ(destination.shape, (Indices{8, 6}));
  EXPECT_EQ(destination.bytes, 8U * plan.input_box().count());
  EXPECT_TRUE(destination.accumulates);
}

TEST(Sides, AConvolutionHasOneDirection) {
  const Convolution plan(MPI_COMM_WORLD, {8, 6}, ElementType::float32, Domain::spectral,
                         {ops::scale(2)});
  EXPECT_TRUE(plan.destination(Direction::forward).layout.matches(plan.input_layout()));
  EXPECT_TRUE(mentions(error_of([&] { plan.source(Direction::backward); }), "no backward"));
}

TEST(Sides, AnExchangeNeedsABatch) {
  const Box whole = Box::of_shape({4, 4});
  for (const Index batch : {0, -1}) {
    const ExchangeOptions options{.batch = batch};
    EXPECT_TRUE(mentions(
        error_of([&] { TypedRedistribution<float>(MPI_COMM_WORLD, whole, {}, {}, options); }),
        "at least 1"));
    EXPECT_TRUE(mentions(
        error_of([&] { TypedHalo<float>(MPI_COMM_WORLD, whole, {}, {.widths = {1}}, options); }),
        "at least 1"));
  }
}

TEST(Tuner, IsInterruptedByAnyRank) {
  int asked = 0;
  const Tuning tuning{.effort = Effort::patient,
                      .interrupted = [&] { return ++asked == 3 && is_last_rank(); }};
  try {
    const ComplexPlan<float> plan(MPI_COMM_WORLD, {8, 8}, {.tuning = tuning});
    ADD_FAILURE() << "the plan was made";
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::interrupted);
  }
  EXPECT_EQ(asked, 3);
}

}  // namespace
}  // namespace weft::test
