// What overlap, a narrow exchange and a call in halves gain between nodes, such as those of
// nodes.sh. Usage: bench_overlap [edge]

#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <random>
#include <span>
#include <thread>

#include "../race.hpp"
#include "weft/plan.hpp"

namespace {

using namespace weft;
using Value = std::complex<double>;

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

double largest(double value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return value;
}

double relative_difference(const Array<Value>& found, const Array<Value>& wanted) {
  std::array<double, 2> sums{};
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    sums[0] += std::norm(found.data()[i] - wanted.data()[i]);
    sums[1] += std::norm(wanted.data()[i]);
  }
  MPI_Allreduce(MPI_IN_PLACE, sums.data(), 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return std::sqrt(sums[0] / sums[1]);
}

/// The milliseconds of one call in its stages and in its exchanges, each at its least of three.
std::array<double, 2> parts_of_a_call(Plan& plan, const View<Value>& input,
                                      const View<Value>& output) {
  std::array<double, 2> least{HUGE_VAL, HUGE_VAL};
  for (int call = 0; call < 3; ++call) {
    MPI_Barrier(MPI_COMM_WORLD);
    plan.forward(input, output, {.time_stages = true});
    const Report report = plan.report();
    std::array<double, 2> times{};
    for (const StepReport& step : report.programs[0].steps) {
      times[step.sweeps > 0 ? 0 : 1] += step.milliseconds;
    }
    for (const int part : {0, 1}) least[part] = std::min(least[part], largest(times[part]));
  }
  return least;
}

/// Works this long in all, and calls `progress` after each millisecond. Work that is not on this
/// core, as on a GPU or a disk, goes on during those calls.
void work(Plan& plan, double milliseconds, bool on_this_core) {
  const Clock::time_point start = Clock::now();
  for (double done = 0; done < milliseconds; plan.progress()) {
    const Clock::time_point before = Clock::now();
    while (Milliseconds(Clock::now() - before).count() < 1) {
    }
    done = on_this_core ? done + Milliseconds(Clock::now() - before).count()
                        : Milliseconds(Clock::now() - start).count();
  }
}

double start_beside_a_sleeper(Plan& plan, const View<Value>& input, const View<Value>& output) {
  const bool sleeps = plan.report().rank == 1;
  MPI_Barrier(MPI_COMM_WORLD);
  if (sleeps) std::this_thread::sleep_for(std::chrono::milliseconds(500));
  const Clock::time_point before = Clock::now();
  plan.start(Direction::forward, input, output);
  const Milliseconds taken = Clock::now() - before;
  plan.finish();
  return largest(sleeps ? 0 : taken.count());
}

void compare(Index edge) {
  const std::pair<const char*, Options> variants[] = {
      {"no pipeline", {.pipeline_depth = 1}},
      {"default", {}},
      {"single", {.exchange_precision = ExchangePrecision::single}},
      {"half", {.exchange_precision = ExchangePrecision::half}}};
  std::deque<ComplexPlan<double>> plans;
  for (const auto& [name, options] : variants) {
    plans.emplace_back(MPI_COMM_WORLD, Indices{edge, edge, edge}, options);
  }
  Plan& usual = plans[1];
  const int rank = usual.report().rank;
  const auto input = plans[0].make_input();
  const auto wanted = plans[0].make_output();
  const auto output = plans[0].make_output();
  std::minstd_rand engine(rank + 1);
  std::uniform_real_distribution<double> noise(-1, 1);
  input.fill([&](Index, Index, Index) { return Value(noise(engine), noise(engine)); });
  plans[0].forward(input, wanted);
  std::vector<bench::Contender> contenders;
  std::vector<double> differences;
  for (auto& plan : plans) {
    plan.forward(input, output);
    differences.push_back(relative_difference(output, wanted));
    contenders.push_back({variants[contenders.size()].first, [&] { plan.forward(input, output); }});
  }
  const std::array<double, 2> parts = parts_of_a_call(plans[0], input, output);
  const double sending = parts[1];
  for (const bool busy : {true, false}) {
    contenders.push_back({busy ? "on the same core" : "elsewhere", [&, busy] {
                            usual.start(Direction::forward, input, output);
                            work(usual, sending, busy);
                            usual.finish();
                          }});
  }
  bench::race(contenders, 7);
  const double start = start_beside_a_sleeper(usual, input, output);
  if (rank != 0) return;
  for (std::size_t i = 0; i < plans.size(); ++i) {
    std::printf("%-12s depth %2d %8.1f ms, differs by %.1e\n", contenders[i].name.c_str(),
                plans[i].report().pipeline_depth, contenders[i].milliseconds, differences[i]);
  }
  std::printf("without a pipeline: computing %.1f ms, sending %.1f ms\n", parts[0], sending);
  for (const bench::Contender& both : std::span(contenders).subspan(plans.size())) {
    std::printf("default with work as long as that sending, %s: %.1f ms, so %.0f%% is hidden\n",
                both.name.c_str(), both.milliseconds,
                100 * (contenders[1].milliseconds + sending - both.milliseconds) / sending);
  }
  std::printf("start while another rank sleeps: %.2f ms\n", start);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  compare(argc > 1 ? std::strtol(argv[1], nullptr, 10) : 256);
  MPI_Finalize();
}
