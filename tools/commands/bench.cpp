#include <algorithm>
#include <chrono>
#include <cmath>
#include <iomanip>

#include "commands/bench_jobs.hpp"
#include "commands/commands.hpp"
#include "problem.hpp"
#include "process/memory_limit.hpp"
#include "process/progress.hpp"
#include "refusal.hpp"
#include "weft/plan.hpp"

namespace weft::command {
namespace {

/// Collective. The time of the slowest rank.
double time_ms(const World& world, const std::function<void()>& work) {
  world.barrier();
  const auto start = std::chrono::steady_clock::now();
  work();
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  return world.maximum(taken.count());
}

/// Collective. Sorted times of one call. A short call is repeated within each timing, since the
/// barrier and the wait for a GPU would otherwise count for most of it.
std::vector<double> time_calls(const World& world, int runs, Progress& progress,
                               const std::function<void()>& call) {
  constexpr double shortest_timing_ms = 2;
  int calls = 1;
  const auto timing = [&] {
    return time_ms(world, [&] {
      for (int i = 0; i < calls; ++i) call();
      synchronize();
    });
  };
  timing();
  while (timing() < shortest_timing_ms && calls < (1 << 16)) calls *= 4;
  std::vector<double> times;
  for (int run = 0; run < runs; ++run) {
    progress.advance(static_cast<double>(run) / runs);
    times.push_back(timing() / calls);
  }
  std::ranges::sort(times);
  return times;
}

double median(const std::vector<double>& sorted) {
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

/// Named results, as a table and as a JSON object.
class Results {
 public:
  void add(const char* name, const std::string& text) { add(name, text, '"' + text + '"'); }
  void add(const char* name, Index count) { add(name, concat(count), concat(count)); }
  void add_measured(const char* name, double value) {
    add(name, concat(std::setprecision(4), value), std::isfinite(value) ? concat(value) : "null");
  }

  const std::string& table() const { return table_; }
  std::string json(const Report& report) const {
    return concat("{", members_, "\"report\": ", report.json(), "}");
  }

 private:
  void add(const char* name, const std::string& text, const std::string& json) {
    table_ += concat(std::left, std::setw(17), name, text, "\n");
    members_ += concat('"', name, "\": ", json, ", ");
  }

  std::string table_;
  std::string members_;
};

Results describe_job(const Arguments& arguments, const BenchJob& job, const Report& report) {
  Results results;
  results.add("job", name_of(arguments.job));
  results.add("shape", to_string(job.shape));
  results.add("kind", job.kind);
  results.add("precision", real_type(job.type) == ElementType::float32 ? "single" : "double");
  results.add("batch", job.batch);
  results.add("ranks", report.ranks);
  results.add("grid", to_string(report.grid));
  results.add("threads", report.threads);
  results.add("device", name_of(report.device));
  results.add("engine", name_of(report.engine));
  results.add("transport", name_of(report.transport));
  return results;
}

}  // namespace

void run_bench(const World& world, const Arguments& arguments) {
  const BenchJob job = make_job(world, arguments);
  // The two arrays and, among several ranks, a workspace; a GPU needs only a copy of one here.
  const int arrays = arguments.options.device == Device::gpu ? 1 : world.size() > 1 ? 3 : 2;
  const double share = static_cast<double>(job.shape.product()) / world.size();
  require_memory(world, job.shape, arrays * share * job.batch * size_of(job.type));

  Progress progress(world);
  progress.begin("planning");
  PlannedJob planned;
  const double plan_ms = time_ms(world, [&] { planned = job.plan(); });
  const PlanBase& plan = *planned.plan;
  const std::size_t input_bytes = plan.input_layout().size() * plan.input_element().bytes;
  const std::size_t output_bytes = plan.output_layout().size() * plan.output_element().bytes;

  progress.begin("filling");
  std::shared_ptr<void> input;
  std::shared_ptr<void> output;
  std::shared_ptr<void> host;
  world.together([&] {
    const std::size_t bytes = std::max(input_bytes, output_bytes);
    input = allocate(bytes, plan.device());
    output = allocate(bytes, plan.device());
    host = plan.device() == Device::cpu ? output : allocate(bytes);
    zero_bytes(input.get(), bytes);
    fill(planned.input, plan.input_layout(), plan.input_element().type, host.get());
    copy_bytes(input.get(), host.get(), input_bytes);
  });

  progress.begin("timing a copy");
  const auto copies = time_calls(world, arguments.runs, progress, [&] {
    copy_bytes(output.get(), input.get(), (input_bytes + output_bytes) / 2);
  });
  progress.begin("timing");
  const auto times =
      time_calls(world, arguments.runs, progress, [&] { planned.run(input.get(), output.get()); });

  progress.begin("checking");
  if (host != output) world.together([&] { copy_bytes(host.get(), output.get(), output_bytes); });
  const double error = relative_error(world, planned.output, plan.output_layout(),
                                      plan.output_element().type, host.get());
  progress.finish();

  const Report report = plan.report();
  Results results = describe_job(arguments, job, report);
  results.add_measured("median_ms", median(times));
  results.add_measured("min_ms", times.front());
  results.add_measured("max_ms", times.back());
  results.add_measured("copy_ms", median(copies));
  results.add_measured("plan_ms", plan_ms);
  results.add_measured("error", error);
  results.add("sweeps", static_cast<Index>(world.maximum(report.programs.front().sweeps)));
  results.add("workspace_bytes", static_cast<Index>(world.maximum(plan.workspace_bytes())));
  std::string notes;
  for (const std::string& note : report.notes) notes += concat("note: ", note, "\n");
  world.print(arguments.json ? results.json(report) : results.table() + notes);
}

}  // namespace weft::command
