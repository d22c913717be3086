#include <fstream>
#include <thread>

#include "helpers.hpp"
#include "plan/tuning/wisdom_file.hpp"
#include "support/folder.hpp"

namespace weft::test {
namespace {

class SavedTuning : public testing::Test {
 protected:
  Report tuned(Effort effort, const Indices& shape = {8, 12, 16}) const {
    const Tuning tuning{.effort = effort,
                        .wisdom = path,
                        .warmup_runs = 0,
                        .timed_runs = 1,
                        .transports = {Transport::shared, Transport::p2p},
                        .kernel_candidates = 2};
    return ComplexPlan<float>(MPI_COMM_WORLD, shape, {.engine = Engine::weft, .tuning = tuning})
        .report();
  }

  std::string contents() const { return text_of_file(path); }
  void store(const std::string& text) const { std::ofstream(path) << text; }

  /// Only rank 0's file counts.
  TemporaryFolder folder;
  std::string path = folder.path() + "/saved tuning.json";
};

TEST(Tuner, KeepsWhatTheCallerFixed) {
  const Indices grid{1, world_size()};
  const Tuning tuning{
      .effort = Effort::patient, .warmup_runs = 0, .timed_runs = 1, .kernel_candidates = 2};
  int calls = 0;
  const auto count =
      ops::map<Complex>([&](Complex value, const ops::Where&) { return ++calls > 0 ? value : 0; });
  ComplexPlan<double> plan(MPI_COMM_WORLD, {8, 12, 16},
                           {.grid = grid,
                            .forward = {.load = {count}},
                            .threads = 1,
                            .engine = Engine::weft,
                            .tuning = tuning});
  EXPECT_EQ(calls, 0);
  EXPECT_EQ(plan.report().grid, grid);
  EXPECT_EQ(plan.input_box(), split_box({8, 12, 16}, grid, world_rank()));
  EXPECT_EQ(plan.output_box(),
            ComplexPlan<double>(MPI_COMM_WORLD, {8, 12, 16}, {.grid = grid}).output_box());
  EXPECT_TRUE(mentions(plan.report().text(), "tuned over"));
  auto choice = static_cast<int>(plan.report().transport) * 1000 + plan.report().pipeline_depth;
  const int mine = choice;
  MPI_Bcast(&choice, 1, MPI_INT, 0, MPI_COMM_WORLD);
  EXPECT_EQ(mine, choice);
  auto field = plan.make_input();
  auto spectrum = plan.make_output();
  set(field, wave({8, 12, 16}, {1, 2, 3}));
  plan.forward(field, spectrum, {.time_stages = true});
  EXPECT_LT(deviation(spectrum, spike({1, 2, 3}, 1536)), 1e-11);
  EXPECT_GT(plan.report().programs[0].steps[0].milliseconds, 0);
}

TEST(Tuner, KeepsTheGridThatStridesWereSizedFor) {
  const ComplexPlan<float> plan(
      MPI_COMM_WORLD, {8, 8, 8},
      {.input = {.strides = {64, 8, 1}}, .tuning = {.effort = Effort::measure}});
  EXPECT_TRUE(mentions(plan.report().text(), "tuned over 1 candidate:"));
}

TEST(Tuner, StopsAtItsTimeLimit) {
  const ComplexPlan<float> plan(MPI_COMM_WORLD, {8, 8, 8},
                                {.tuning = {.effort = Effort::patient, .time_limit = 0}});
  EXPECT_TRUE(mentions(plan.report().text(), "tuned over 1 candidate until the time limit"));
}

TEST_F(SavedTuning, ComesBackWithoutTimingForTheSameProblemAndEffort) {
  const Report first = tuned(Effort::measure);
  for (const Effort effort : {Effort::estimate, Effort::measure}) {
    const Report again = tuned(effort);
    EXPECT_TRUE(mentions(again.text(), "from saved tuning"));
    EXPECT_EQ(again.grid, first.grid);
  }
  EXPECT_TRUE(mentions(tuned(Effort::measure, {8, 12, 15}).text(), "tuned over"));
  EXPECT_TRUE(mentions(tuned(Effort::patient).text(), "tuned over"));
  EXPECT_TRUE(mentions(tuned(Effort::patient).text(), "from saved tuning"));
}

TEST_F(SavedTuning, ServesTransposesAndHalosToo) {
  const Indices shape{13, 14};
  const ExchangeOptions options{.tuning = {.effort = Effort::patient,
                                           .wisdom = path,
                                           .warmup_runs = 0,
                                           .timed_runs = 1,
                                           .kernels = false}};
  const auto ramp = [](const Indices& at, Index) {
    return static_cast<double>((at[0] + 13) % 13 * 14 + at[1]);
  };
  const auto on = [&](int axis) { return pencil(shape, {world_size()}, axis, world_rank()); };
  for (const char* origin : {"tuned over", "from saved tuning"}) {
    TypedRedistribution<double> transpose(MPI_COMM_WORLD, Box::of_shape(shape), on(0), on(1),
                                          options);
    TypedHalo<double> halo(MPI_COMM_WORLD, Box::of_shape(shape), on(1), {{2, 0}, {0}}, options);
    EXPECT_TRUE(mentions(transpose.report().text(), origin));
    EXPECT_TRUE(mentions(halo.report().text(), origin));
    auto columns = transpose.make_input();
    auto rows = halo.make_array();
    set(columns, ramp);
    transpose.forward(columns, halo.interior(rows));
    halo.fill(rows);
    EXPECT_EQ(deviation(rows, ramp), 0);
  }
}

TEST_F(SavedTuning, AFileOfVersionOneLoads) {
  store(R"({"format": "weft-tuning", "version": 1, "plans": {"key": {"effort": "patient",
      "grid": [2, 3], "engine": "fftw", "kernel_variant": 1, "transport": "pipelined",
      "network_transport": "pipelined", "pipeline_depth": 4}}})");
  const detail::SavedChoices saved = detail::read_saved_choices(path, "key").value();
  EXPECT_EQ(saved.grid, (Indices{2, 3}));
  EXPECT_EQ(saved.engine, Engine::fftw);
  EXPECT_EQ(saved.transport, Transport::pipelined);
  EXPECT_EQ(saved.pipeline_depth, 4);
}

TEST_F(SavedTuning, SurvivesAnEditor) {
  tuned(Effort::measure);
  std::string edited = "\xEF\xBB\xBF{\"version\": 1, \"comment\": \"mine\",";
  for (const char letter : world_rank() == 0 ? contents().substr(1) : "") {
    edited += letter == '\n' ? std::string("\r\n") : std::string(1, letter);
  }
  store(edited);
  EXPECT_TRUE(mentions(tuned(Effort::measure).text(), "from saved tuning"));
}

TEST_F(SavedTuning, ADamagedOrForeignFileIsNamedAndLeftAlone) {
  const std::pair<std::string, const char*> cases[] = {
      {R"({"format": "weft-tuning", "vers)", "not valid JSON"},
      {"(fftw-3.3.10 fftw_wisdom)", "not valid JSON"},
      {R"({"name": "a package"})", "not a file of Weft's tuning"},
      {R"({"format": "weft-tuning", "version": 2})", "version 2"},
      {R"({"format": "weft-tuning", "version": 1e999})", "out of range"},
      {std::string(100000, '['), "nested too deeply"}};
  for (const auto& [text, cause] : cases) {
    store(text);
    EXPECT_TRUE(mentions(tuned(Effort::measure, {4, 4}).text(), cause));
    EXPECT_EQ(contents(), text);
  }
}

TEST_F(SavedTuning, WritersAtTheSameTimeLoseNothing) {
  if (world_size() > 1) GTEST_SKIP() << "needs no peers";
  const auto write = [&](int first) {
    for (int key = first; key < 20; key += 2) {
      detail::save_choices(path, std::to_string(key), {.kernel_variant = key});
    }
  };
  std::thread rival(write, 1);
  write(0);
  rival.join();
  for (int key = 0; key < 20; ++key) {
    EXPECT_EQ(detail::read_saved_choices(path, std::to_string(key)).value().kernel_variant, key);
  }
}

}  // namespace
}  // namespace weft::test
