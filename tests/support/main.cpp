#include <gtest/gtest.h>
#include <mpi.h>

#include <cstdio>

#include "support/world.hpp"

namespace {

/// Rank 0 prints the usual log. The others print only their failures.
class FailurePrinter : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed()) return;
    std::fprintf(stderr, "rank %d: %s:%d: %s\n", weft::test::world_rank(),
                 result.file_name() != nullptr ? result.file_name() : "", result.line_number(),
                 result.message());
  }
};

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  testing::InitGoogleTest(&argc, argv);
  testing::UnitTest& tests = *testing::UnitTest::GetInstance();
  if (weft::test::world_rank() != 0) {
    delete tests.listeners().Release(tests.listeners().default_result_printer());
    tests.listeners().Append(new FailurePrinter);
  }
  int status = RUN_ALL_TESTS();
  MPI_Allreduce(MPI_IN_PLACE, &status, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  if (status == 0 && tests.successful_test_count() == 0 && weft::test::world_rank() == 0) {
    std::puts("Every test was skipped");
  }
  MPI_Finalize();
  return status;
}
