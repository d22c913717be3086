// For jobs of bench/exchange/nodes.sh, whose nodes reach each other only through their cables.

#include <gmock/gmock.h>

#include <fstream>
#include <optional>

#include "plan/exchange/samples.hpp"
#include "support/check.hpp"
#include "weft/plan.hpp"

namespace weft::test {
namespace {

/// What this node has put on its cable, if it has one.
std::optional<Index> bytes_on_cable() {
  std::ifstream devices("/proc/self/net/dev");
  for (std::string word; devices >> word;) {
    if (word != "cable:") continue;
    constexpr int column_of_sent_bytes = 9;
    Index value = 0;
    for (int column = 0; column < column_of_sent_bytes; ++column) devices >> value;
    return value;
  }
  return std::nullopt;
}

class Nodes : public testing::Test {
 protected:
  void SetUp() override {
    if (!bytes_on_cable()) GTEST_SKIP() << "needs the nodes of nodes.sh";
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node_);
    ASSERT_LT(node_sum(1), world_size());
  }

  void TearDown() override {
    if (node_ != MPI_COMM_NULL) MPI_Comm_free(&node_);
  }

  Index node_sum(Index value) const {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_SUM, node_);
    return value;
  }

 private:
  MPI_Comm node_ = MPI_COMM_NULL;
};

TEST_F(Nodes, EveryTransportMatchesTheOracle) {
  const Indices shape{22, 15, 18};
  const std::vector<AxisTransform> axes{
      {Kind::none, 2}, {Kind::fft, 22}, {Kind::fft, 15}, {Kind::rfft, 18}};
  const Field field = random_field({2, 22, 15, 18}, false, 1);
  const Field spectrum = transform_field(field, axes, Direction::forward, Norm::backward);
  const double bound = error_bound(ElementType::float64, shape);
  const int ranks = world_size();
  for (const Transport transport : host_transports) {
    for (const Indices& grid : {Indices{ranks}, Indices{2, ranks / 2}}) {
      RealPlan<double> plan(
          MPI_COMM_WORLD, shape,
          {.norm = Norm::backward, .batch = 2, .grid = grid, .transport = transport});
      const auto error_in = [](const TestArray& array, const Layout& layout, ElementType type,
                               const Field& expected) {
        return relative_error(array.squared_error(expected, layout, type), expected);
      };
      const Layout& physical = plan.input_layout();
      const Layout& spectral = plan.output_layout();
      TestArray input(ElementType::float64, physical.size() * sizeof(double));
      const TestArray output(ElementType::complex128, spectral.size() * 2 * sizeof(double));
      const TestArray back(ElementType::float64, physical.size() * sizeof(double));
      input.write(field, physical);
      plan.forward(input.buffer(), output.buffer());
      plan.backward(output.buffer(), back.buffer());
      SCOPED_TRACE(plan.report().text());
      EXPECT_LE(error_in(output, spectral, ElementType::complex128, spectrum), bound);
      EXPECT_LE(error_in(back, physical, ElementType::float64, field), 2 * bound);
    }
  }
}

TEST_F(Nodes, OnlyWhatLeavesANodeCrossesItsCable) {
  constexpr Index edge = 96;
  constexpr Index element_bytes = 16;
  // Between slabs, a node keeps the square of its share.
  const Index share = node_sum(edge / world_size());
  const Index leaving = share * (edge - share) * edge * element_bytes;
  for (const Transport transport : host_transports) {
    ComplexPlan<double> plan(MPI_COMM_WORLD, {edge, edge, edge},
                             {.grid = {world_size()}, .transport = transport});
    const auto input = plan.make_input();
    const auto output = plan.make_output();
    MPI_Barrier(MPI_COMM_WORLD);
    const Index before = bytes_on_cable().value_or(0);
    plan.forward(input, output);
    MPI_Barrier(MPI_COMM_WORLD);
    const Index crossed = bytes_on_cable().value_or(0) - before;
    const Report report = plan.report();
    SCOPED_TRACE(report.text());
    // The rest is headers, acknowledgements, and packets that TCP sends twice.
    EXPECT_THAT(crossed, testing::AllOf(testing::Ge(leaving), testing::Le(leaving * 11 / 10)));
    if (transport != Transport::shared) continue;

    const ProgramReport& forward = report.programs[0];
    const auto exchange = std::find_if(forward.steps.begin(), forward.steps.end(),
                                       [](const StepReport& step) { return step.messages > 0; });
    ASSERT_NE(exchange, forward.steps.end());
    EXPECT_EQ(report.network_transport, Transport::p2p);
    // Messages carry the padding of the workspace, which is a cache line for each plane of a chunk
    // here.
    const Index planned = node_sum(exchange->bytes);
    EXPECT_THAT(planned, testing::AllOf(testing::Ge(leaving), testing::Le(leaving * 102 / 100)));
    EXPECT_GE(crossed, planned);
    EXPECT_GT(report.pipeline_depth, 1);
    EXPECT_EQ(exchange->messages, (world_size() - node_sum(1)) * report.pipeline_depth * 3 / 2);
    EXPECT_EQ(exchange->description.find("in place") != std::string::npos, node_sum(1) > 1);
    if (world_rank() == 0) std::printf("the plan sends %ld bytes; %ld crossed\n", planned, crossed);
  }
}

}  // namespace
}  // namespace weft::test
