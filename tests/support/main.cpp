#include <gtest/gtest.h>
#include <mpi.h>

#include <cstdio>

#include "base/environment.hpp"
#include "support/check.hpp"
#include "support/world.hpp"
#include "weft/device.hpp"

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

int wanted_thread_level() {
  const auto level = weft::detail::environment_text("WEFT_TEST_THREAD_LEVEL");
  if (level == "multiple") return MPI_THREAD_MULTIPLE;
  return level == "serialized" ? MPI_THREAD_SERIALIZED : MPI_THREAD_FUNNELED;
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, wanted_thread_level(), &provided);
  testing::InitGoogleTest(&argc, argv);
  testing::UnitTest& tests = *testing::UnitTest::GetInstance();
  if (weft::test::world_rank() != 0) {
    delete tests.listeners().Release(tests.listeners().default_result_printer());
    tests.listeners().Append(new FailurePrinter);
  }
  const bool lacks_gpu =
      weft::test::test_device() == weft::Device::gpu && weft::device_count() == 0;
  int status = lacks_gpu ? 0 : RUN_ALL_TESTS();
  MPI_Allreduce(MPI_IN_PLACE, &status, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  if (status == 0 && tests.successful_test_count() == 0 && weft::test::world_rank() == 0) {
    std::puts("Every test was skipped");
  }
  MPI_Finalize();
  return status;
}
