#include "support/fuzz.hpp"

#include <strings.h>

#include <algorithm>
#include <climits>

#include "helpers.hpp"
#include "plan/run/settings.hpp"
#include "support/folder.hpp"
#include "support/variable.hpp"

namespace weft::test {
namespace {

using Grammar = std::function<bool(const std::string&)>;

Grammar number_between(long long least, long long most) {
  return [=](const std::string& text) {
    const std::size_t sign = text.starts_with('-') ? 1 : 0;
    const long long value = std::strtoll(text.c_str(), nullptr, 10);
    return text.size() > sign && text.find_first_not_of("0123456789", sign) == std::string::npos &&
           value >= least && value <= most;
  };
}

Grammar one_of(const std::vector<const char*>& words) {
  return [=](const std::string& text) {
    return std::ranges::any_of(words,
                               [&](auto word) { return strcasecmp(word, text.c_str()) == 0; });
  };
}

/// `read` must accept exactly the grammar, and name the variable when it refuses.
void fuzz_variable(const char* name, const char* valid, const Grammar& grammar, void (*read)()) {
  fuzz(valid, 1500, [&](const std::string& given) {
    const std::string text = given.substr(0, given.find('\0'));
    const ScopedVariable variable(name, text);
    const std::string error = error_of(read);
    if (text.empty() || grammar(text)) {
      EXPECT_EQ(error, "no error") << name << "=" << text;
      return;
    }
    EXPECT_TRUE(mentions(error, name)) << text;
    throw Error(ErrorCode::invalid_argument, error);
  });
}

TEST(Fuzz, VariablesTakeTheirGrammarAndNothingElse) {
  if (world_size() > 1) GTEST_SKIP() << "needs no peers";
  const auto settings = [] { detail::settings_of(Options{}); };
  const auto plan = [] { const ComplexPlan<float> made(MPI_COMM_SELF, {2, 2}); };
  const Grammar flag = one_of({"1", "true", "yes", "on", "0", "false", "no", "off"});
  const Grammar transport = one_of({"auto", "shared", "alltoall", "datatype", "p2p", "ipc"});
  const Grammar transports = [&](const std::string& text) {
    std::istringstream names(text);
    bool known = true;
    for (std::string name; std::getline(names, name, ',');) known = known && transport(name);
    return known;
  };
  fuzz_variable("WEFT_THREADS", "409", number_between(0, 4096), settings);
  fuzz_variable("WEFT_PIPELINE_DEPTH", "25", number_between(0, 256), settings);
  fuzz_variable("WEFT_TIME_LIMIT", "214748364", number_between(0, INT_MAX), settings);
  fuzz_variable("WEFT_WARMUP_RUNS", "100000", number_between(0, 1000000), settings);
  fuzz_variable("WEFT_TIMED_RUNS", "100000", number_between(1, 1000000), settings);
  fuzz_variable("WEFT_KERNEL_CANDIDATES", "25", number_between(1, 256), settings);
  fuzz_variable("WEFT_EFFORT", "Patient", one_of({"estimate", "measure", "patient"}), settings);
  fuzz_variable("WEFT_ENGINE", "FFTW", one_of({"weft", "fftw", "mkl"}), settings);
  fuzz_variable("WEFT_TRANSPORT", "p2p", transport, settings);
  fuzz_variable("WEFT_TRANSPORTS", "p2p,ipc", transports, settings);
  fuzz_variable("WEFT_TUNE_KERNELS", "On", flag, settings);
  fuzz_variable("WEFT_LOG", "no", flag, settings);
  fuzz_variable("WEFT_RANKS_PER_NODE", "10", number_between(1, INT_MAX), plan);
  fuzz_variable("WEFT_DEVICE", "CPU", one_of({"cpu"}), plan);
  for (const char* name : {"WEFT_REQUIRE_DEVICE", "WEFT_FIRST_SLAB", "WEFT_LAST_SLAB"}) {
    fuzz_variable(name, "off", flag, plan);
  }
}

TEST(Fuzz, SavedTuningNeverSpoilsAPlan) {
  if (world_size() > 2) GTEST_SKIP() << "two ranks are enough";
  const TemporaryFolder folder;
  Options options{.threads = 1,
                  .tuning = {.effort = Effort::measure, .wisdom = folder.path() + "/tuning"}};
  const std::string& path = options.tuning.wisdom;
  const ComplexPlan<double> tuned(MPI_COMM_WORLD, {4, 3, 2}, options);
  options.tuning.effort = Effort::estimate;
  // Edits to the long key would only make the plan miss it.
  const std::string saved = text_of_file(path);
  const std::size_t entry = saved.find("\"effort\"");
  std::mt19937 random(2025);
  std::array<int, 2> outcomes{};
  testing::internal::CaptureStderr();
  for (int round = 0; round < 2000; ++round) {
    const std::size_t kept = round % 4 == 0 || saved.empty() ? 0 : entry;
    const std::string text = saved.substr(0, kept) + mutated(saved.substr(kept), random);
    std::filesystem::remove(path);
    std::ofstream(path) << text;
    ComplexPlan<double> plan(MPI_COMM_WORLD, {4, 3, 2}, options);
    expect_wave_becomes_spike(plan, {1, 2, 1});
    EXPECT_EQ(text_of_file(path), text);
    outcomes[0] += mentions(plan.report().text(), "from saved tuning") ? 1 : 0;
    outcomes[1] += mentions(plan.report().text(), "is left alone") ? 1 : 0;
  }
  EXPECT_EQ(std::ranges::count(testing::internal::GetCapturedStderr(), '\n') >= outcomes[1],
            world_rank() == 0);
  EXPECT_GT(outcomes[0], 20);
  EXPECT_GT(outcomes[1], 1000);
}

}  // namespace
}  // namespace weft::test
