#include "helpers.hpp"
#include "support/heap/requests.hpp"

namespace weft::test {
namespace {

TEST(Calls, AllocateNothing) {
  const auto twice = ops::map<double>([](double value, const ops::Where&) { return 2 * value; });
  for (const Transport transport : {Transport::shared, Transport::alltoall, Transport::p2p,
                                    Transport::pipelined, Transport::datatype}) {
    RealPlan<double> plan(MPI_COMM_WORLD, {12, 17, 20},
                          {.batch = 2, .forward = {.load = {twice}}, .transport = transport});
    auto field = plan.make_input();
    auto spectrum = plan.make_output();
    const std::size_t before = requested_bytes();
    plan.forward(field, spectrum);
    plan.backward(spectrum, field);
    EXPECT_EQ(requested_bytes(), before) << name_of(transport);
  }
}

}  // namespace
}  // namespace weft::test
