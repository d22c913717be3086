#include "plan/helpers.hpp"

namespace {
bool starts_fail = false;
}

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __wrap_MPI_Start(MPI_Request* request) {
  return starts_fail ? MPI_ERR_OTHER : PMPI_Start(request);
}

// As under Open MPI without a one-sided component for the network.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __wrap_MPI_Win_allocate(MPI_Aint, int, MPI_Info, MPI_Comm, void*, MPI_Win*) {
  return MPI_ERR_WIN;
}

namespace weft::test {
namespace {

TEST(MpiError, InAnExchangeEndsThatPlanAlone) {
  const Options options{.transport = Transport::p2p};
  ComplexPlan<double> plan(MPI_COMM_WORLD, {6, 6}, options);
  starts_fail = true;
  EXPECT_TRUE(mentions(error_of([&] { expect_wave_becomes_spike(plan, {1, 2}); }), "MPI_Start"));
  Options tuned = options;
  tuned.tuning.effort = Effort::measure;
  EXPECT_TRUE(mentions(error_of([&] {
                         ComplexPlan<double>(MPI_COMM_WORLD, {6, 6}, tuned);
                       }),
                       "MPI_Start"));
  starts_fail = false;
  EXPECT_TRUE(mentions(error_of([&] { expect_wave_becomes_spike(plan, {1, 2}); }), "broken off"));
  plan = ComplexPlan<double>(MPI_COMM_WORLD, {6, 6}, options);
  expect_wave_becomes_spike(plan, {1, 2});
}

TEST(MpiError, WithoutWindowsMakesRsxUnavailable) {
  try {
    const SparseAlltoall alltoall(MPI_COMM_WORLD, SparseAlgorithm::rsx);
    ADD_FAILURE() << "it was made";
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::unavailable);
    EXPECT_TRUE(mentions(error.what(), "needs one-sided communication"));
  }
}

}  // namespace
}  // namespace weft::test
