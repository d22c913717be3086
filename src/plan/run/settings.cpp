#include "plan/run/settings.hpp"

#include <algorithm>
#include <sstream>

#include "base/environment.hpp"

namespace weft::detail {
namespace {

constexpr int most_threads = 4096;
constexpr int most_pipeline_depth = 256;
constexpr int most_runs = 1000000;
constexpr int most_kernel_variants = 256;

template <class Value>
void override_with(Value& value, const std::optional<Value>& replacement) {
  if (replacement) value = *replacement;
}

void override_transports(std::vector<Transport>& transports) {
  const auto text = environment_text("WEFT_TRANSPORTS");
  if (!text) return;
  transports.clear();
  std::istringstream names(*text);
  try {
    for (std::string name; std::getline(names, name, ',');) {
      transports.push_back(parse<Transport>(name));
    }
  } catch (const Error& error) {
    refuse("WEFT_TRANSPORTS: ", error.what());
  }
}

void override_limit(std::size_t& limit) try {
  if (const auto text = environment_text("WEFT_WORKSPACE_LIMIT")) limit = parse_bytes(*text);
} catch (const Error& error) {
  refuse("WEFT_WORKSPACE_LIMIT: ", error.what());
}

void override_tuning(Tuning& tuning) {
  override_with(tuning.effort, environment_choice<Effort>("WEFT_EFFORT"));
  override_with(tuning.wisdom, environment_text("WEFT_WISDOM"));
  if (const auto limit = environment_integer("WEFT_TIME_LIMIT", 0)) tuning.time_limit = *limit;
  override_with(tuning.warmup_runs, environment_integer("WEFT_WARMUP_RUNS", 0, most_runs));
  override_with(tuning.timed_runs, environment_integer("WEFT_TIMED_RUNS", 1, most_runs));
  override_transports(tuning.transports);
  override_with(tuning.kernels, environment_flag("WEFT_TUNE_KERNELS"));
  override_with(tuning.kernel_candidates,
                environment_integer("WEFT_KERNEL_CANDIDATES", 1, most_kernel_variants));
  override_with(tuning.log, environment_flag("WEFT_LOG"));
}

void check_range(const char* name, Index value, Index least, Index most) {
  if (value < least || value > most) {
    refuse(name, " is ", value, "; expected a number from ", least, " to ", most);
  }
}

}  // namespace

Settings settings_of(const ExchangeOptions& options) {
  Settings settings{options};
  override_with(settings.threads, environment_integer("WEFT_THREADS", 0, most_threads));
  override_with(settings.transport, environment_choice<Transport>("WEFT_TRANSPORT"));
  override_with(settings.pipeline_depth,
                environment_integer("WEFT_PIPELINE_DEPTH", 0, most_pipeline_depth));
  override_limit(settings.workspace_limit);
  override_tuning(settings.tuning);
  check_range("the thread count", settings.threads, 0, most_threads);
  check_range("the pipeline depth", settings.pipeline_depth, 0, most_pipeline_depth);
  check_range("the number of warm-up runs", settings.tuning.warmup_runs, 0, most_runs);
  check_range("the number of timed runs", settings.tuning.timed_runs, 1, most_runs);
  check_range("the number of kernel candidates", settings.tuning.kernel_candidates, 1,
              most_kernel_variants);
  check_range("the workspace limit", static_cast<Index>(settings.workspace_limit), 0,
              Index{1} << 61);
  if (!(settings.tuning.time_limit >= 0)) refuse("the tuner's time limit must not be negative");
  if (settings.workspace && settings.defer_workspace) {
    refuse("a workspace is given, and also deferred");
  }
  settings.start_waits = environment_flag("WEFT_START_WAITS").value_or(false);
  return settings;
}

Settings settings_of(const Options& options) {
  Settings settings = settings_of(ExchangeOptions{.batch = options.batch,
                                                  .in_place = options.in_place,
                                                  .device = options.device,
                                                  .require_device = options.require_device,
                                                  .stream = options.stream,
                                                  .threads = options.threads,
                                                  .transport = options.transport,
                                                  .pipeline_depth = options.pipeline_depth,
                                                  .workspace = options.workspace,
                                                  .defer_workspace = options.defer_workspace,
                                                  .tuning = options.tuning,
                                                  .workspace_limit = options.workspace_limit});
  settings.engine = environment_choice<Engine>("WEFT_ENGINE").value_or(options.engine);
  settings.exchange_precision = environment_choice<ExchangePrecision>("WEFT_EXCHANGE_PRECISION")
                                    .value_or(options.exchange_precision);
  return settings;
}

ProblemOptions problem_options(const Options& options) {
  return {.kinds = options.kinds,
          .norm = options.norm,
          .modes = options.modes,
          .samples = options.samples,
          .batch = options.batch,
          .split_batch = options.split_batch,
          .in_place = options.in_place,
          .input = options.input,
          .output = options.output,
          .output_layout = options.output_layout,
          .origin = options.origin,
          .grid = options.grid,
          .split_rule = options.split_rule,
          .whole_axes = options.whole_axes,
          .first_slab = environment_flag("WEFT_FIRST_SLAB").value_or(options.first_slab),
          .last_slab = environment_flag("WEFT_LAST_SLAB").value_or(options.last_slab),
          .middle_ranks = options.middle_ranks,
          .forward = options.forward,
          .backward = options.backward,
          .direction = options.direction,
          .overwrite_source = options.overwrite_source};
}

std::string describe(const Settings& settings) {
  const Tuning& tuning = settings.tuning;
  std::string allowed = tuning.transports.empty() ? " all" : "";
  for (const Transport transport : tuning.transports) allowed += concat(" ", transport);
  // This text is a key of saved tuning, so later settings appear only where they are set.
  const std::string limit =
      settings.workspace_limit > 0 ? concat("; workspace limit: ", settings.workspace_limit) : "";
  const std::string precision =
      settings.exchange_precision != ExchangePrecision::full
          ? concat("; exchange precision: ", name_of(settings.exchange_precision))
          : "";
  return concat("in place: ", settings.in_place ? "yes" : "no", "; engine: ", settings.engine,
                "; transport: ", settings.transport, "; allowed transports:", allowed,
                "; pipeline depth: ", settings.pipeline_depth,
                "; kernel candidates: ", tuning.kernels ? tuning.kernel_candidates : 1, limit,
                precision);
}

}  // namespace weft::detail
