// How much of the shorter of computing and sending the pipelined transport hides. It is meant for
// several nodes, such as those of nodes.sh. Usage: bench_overlap [edge]

#include <cstdio>
#include <cstdlib>
#include <deque>
#include <numbers>

#include "../race.hpp"
#include "weft/plan.hpp"

namespace {

using namespace weft;
using Value = std::complex<double>;

/// The transform of the wave (1, 2, 3) is 1 in that bin and 0 elsewhere.
void check(ComplexPlan<double>& plan, const View<Value>& wave, const View<Value>& spectrum) {
  zero_bytes(spectrum.data(), spectrum.size() * sizeof(Value));
  plan.forward(wave, spectrum);
  spectrum.for_each([](const Value& value, Index i, Index j, Index k) {
    const double expected = i == 1 && j == 2 && k == 3 ? 1 : 0;
    if (std::norm(value - expected) > 1e-26) MPI_Abort(MPI_COMM_WORLD, 1);
  });
}

/// Runs the plan, and returns the time in its stages on the slowest rank.
double computing_time(ComplexPlan<double>& plan, const View<Value>& input,
                      const View<Value>& output) {
  plan.forward(input, output, {.time_stages = true});
  const Report report = plan.report();
  double time = 0;
  for (const StepReport& step : report.programs[0].steps) {
    if (step.sweeps > 0) time += step.milliseconds;
  }
  MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return time;
}

void compare(Index edge) {
  std::deque<ComplexPlan<double>> plans;
  for (const Transport transport : {Transport::p2p, Transport::pipelined, Transport::shared}) {
    plans.emplace_back(MPI_COMM_WORLD, Indices{edge, edge, edge},
                       Options{.norm = Norm::forward, .transport = transport});
  }
  const auto input = plans[0].make_input();
  const auto output = plans[0].make_output();
  std::vector<Value> roots;
  for (Index n = 0; n < edge; ++n) {
    roots.push_back(
        std::polar(1.0, 2 * std::numbers::pi * static_cast<double>(n) / static_cast<double>(edge)));
  }
  input.fill([&](Index i, Index j, Index k) { return roots[(i + 2 * j + 3 * k) % edge]; });
  std::vector<bench::Contender> contenders;
  for (auto& plan : plans) {
    check(plan, input, output);
    const Report report = plan.report();
    const bool mixed = report.network_transport != report.transport;
    contenders.push_back({name_of(report.transport) +
                              (mixed ? std::string(" + ") + name_of(report.network_transport) : ""),
                          [&] { plan.forward(input, output); }});
  }
  // The parts are timed in the same calls as the whole, so that they meet the same noise.
  std::vector<double> times;
  contenders[0].run = [&] { times.push_back(computing_time(plans[0], input, output)); };
  bench::race(contenders, 9);
  std::sort(times.begin() + 1, times.end());
  const double computing = times[times.size() / 2];
  if (plans[0].report().rank != 0) return;
  for (const bench::Contender& contender : contenders) {
    std::printf("%-18s %8.1f ms\n", contender.name.c_str(), contender.milliseconds);
  }
  const double sending = contenders[0].milliseconds - computing;
  const double saved = contenders[0].milliseconds - contenders[1].milliseconds;
  std::printf("computing %.1f ms, sending %.1f ms: the pipeline hides %.0f%% of the shorter\n",
              computing, sending, 100 * saved / std::min(computing, sending));
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  compare(argc > 1 ? std::strtol(argv[1], nullptr, 10) : 256);
  MPI_Finalize();
}
