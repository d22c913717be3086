#include <gmock/gmock.h>

#include "support/folder.hpp"
#include "support/world.hpp"
#include "weft/plan.hpp"

namespace weft::test {
namespace {

/// Files in which `shared` goes with `alltoall` between nodes are in use.
TEST(SavedTransport, LoadsWhateverItNamesBetweenNodes) {
  const TemporaryFolder folder;
  const std::string path = folder.path() + "/tuning.json";
  const auto tuned = [&](Effort effort) {
    const Options options{.tuning = {.effort = effort, .wisdom = path, .timed_runs = 1}};
    return ComplexPlan<float>(MPI_COMM_WORLD, {8, 8}, options).report();
  };
  tuned(Effort::measure);
  if (world_rank() == 0) {
    std::string text = text_of_file(path);
    text.replace(text.rfind("\"p2p\""), 5, "\"alltoall\"");
    std::ofstream(path) << text;
  }
  const Report report = tuned(Effort::estimate);
  EXPECT_THAT(report.text(), testing::HasSubstr("from saved tuning: "));
  EXPECT_EQ(report.transport, Transport::shared);
}

}  // namespace
}  // namespace weft::test
