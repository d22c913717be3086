#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "support/world.hpp"
#include "weft/plan.hpp"

namespace weft::test {
namespace {

/// Files in which `shared` goes with `alltoall` between nodes are in use.
TEST(SavedTransport, LoadsWhateverItNamesBetweenNodes) {
  int process = getpid();
  MPI_Bcast(&process, 1, MPI_INT, 0, MPI_COMM_WORLD);
  const std::string path = testing::TempDir() + "weft-transport-" + std::to_string(process);
  const auto tuned = [&](Effort effort) {
    const Options options{.tuning = {.effort = effort, .wisdom = path, .timed_runs = 1}};
    return ComplexPlan<float>(MPI_COMM_WORLD, {8, 8}, options).report();
  };
  tuned(Effort::measure);
  if (world_rank() == 0) {
    std::string text;
    std::getline(std::ifstream(path), text, '\0');
    EXPECT_THAT(text, testing::HasSubstr("\"p2p\""));
    std::ofstream(path) << text.replace(text.rfind("\"p2p\""), 5, "\"alltoall\"");
  }
  const Report report = tuned(Effort::estimate);
  EXPECT_THAT(report.text(), testing::HasSubstr("from saved tuning: "));
  EXPECT_EQ(report.transport, Transport::shared);
  if (world_rank() != 0) return;
  std::filesystem::remove(path);
  std::filesystem::remove(path + ".lock");
}

}  // namespace
}  // namespace weft::test
