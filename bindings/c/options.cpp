#include "convert.hpp"

namespace weft::c {
namespace {

Tuning tuning_of(const weft_options& given) {
  Tuning tuning{.effort = checked_choice(given.effort, Effort::patient, "weft_effort"),
                .wisdom = given.wisdom != nullptr ? given.wisdom : "",
                .time_limit = given.time_limit,
                .warmup_runs = given.warmup_runs,
                .timed_runs = given.timed_runs,
                .kernels = given.tune_kernels != 0,
                .kernel_candidates = given.kernel_candidates,
                .log = given.log_tuning != 0};
  auto bits = static_cast<unsigned>(given.tuned_transports);
  for (int transport = 0; bits != 0; ++transport, bits >>= 1) {
    if ((bits & 1) != 0) tuning.transports.push_back(transport_of(transport));
  }
  if (given.interrupted != nullptr) {
    tuning.interrupted = [ask = given.interrupted, data = given.interrupt_data] {
      return ask(data) != 0;
    };
  }
  return tuning;
}

/// The fields that `Options` and `ExchangeOptions` share.
template <class Result>
Result common_options(const weft_options& given) {
  Result options;
  options.batch = given.batch;
  options.in_place = given.in_place != 0;
  options.device = device_of(given.device);
  options.require_device = given.require_device != 0;
  options.stream = given.stream;
  options.threads = given.threads;
  options.transport = transport_of(given.transport);
  options.pipeline_depth = given.pipeline_depth;
  if (given.workspace != nullptr) options.workspace = given.workspace->workspace;
  options.defer_workspace = given.defer_workspace != 0;
  options.tuning = tuning_of(given);
  options.workspace_limit = given.workspace_limit;
  return options;
}

bool asks_anything(const weft_placement& side) {
  return side.box.upper.count != 0 || side.strides.count != 0 || side.order.count != 0 ||
         side.batch_stride != 0 || side.separate != 0;
}

}  // namespace

Options transform_options(const weft_options* callers) {
  const weft_options given = upgraded(callers, weft_default_options(), "weft_options");
  auto options = common_options<Options>(given);
  for (const Index kind : from_c(given.kinds)) {
    options.kinds.push_back(checked_choice(kind, Kind::dht, "weft_kind"));
  }
  options.norm = checked_choice(given.norm, Norm::forward, "weft_norm");
  options.engine = checked_choice(given.engine, Engine::vkfft, "weft_engine");
  options.exchange_precision =
      checked_choice(given.exchange_precision, ExchangePrecision::half, "weft_exchange_precision");
  options.modes = from_c(given.modes);
  options.samples = from_c(given.samples);
  options.input = from_c(given.input);
  options.output = from_c(given.output);
  options.origin = from_c(given.origin);
  options.grid = from_c(given.grid);
  options.whole_axes = from_c(given.whole_axes);
  if (given.output_like_input != 0) options.output_layout = OutputLayout::like_input;
  options.split_batch = given.split_batch != 0;
  options.first_slab = given.first_slab != 0;
  options.last_slab = given.last_slab != 0;
  options.middle_ranks = given.middle_ranks;
  options.forward = {from_c(given.forward_load), from_c(given.forward_store)};
  options.backward = {from_c(given.backward_load), from_c(given.backward_store)};
  const weft_direction direction =
      checked_choice(given.direction, WEFT_BACKWARD_ONLY, "weft_direction");
  if (direction == WEFT_FORWARD_ONLY) options.direction = Direction::forward;
  if (direction == WEFT_BACKWARD_ONLY) options.direction = Direction::backward;
  options.overwrite_source = given.overwrite_source != 0;
  options.split_rule = checked_choice(given.split_rule, SplitRule::fftw, "weft_split_rule");
  return options;
}

ExchangeOptions exchange_options(const weft_options* callers) {
  const weft_options given = upgraded(callers, weft_default_options(), "weft_options");
  const std::pair<const char*, bool> foreign[] = {
      {"kinds", given.kinds.count != 0},
      {"norm", integer_in(given.norm) != 0},
      {"engine", integer_in(given.engine) != 0},
      {"exchange_precision", integer_in(given.exchange_precision) != 0},
      {"modes", given.modes.count != 0},
      {"samples", given.samples.count != 0},
      {"input", asks_anything(given.input)},
      {"output", asks_anything(given.output)},
      {"origin", given.origin.count != 0},
      {"grid", given.grid.count != 0},
      {"whole_axes", given.whole_axes.count != 0},
      {"output_like_input", given.output_like_input != 0},
      {"split_batch", given.split_batch != 0},
      {"split_rule", integer_in(given.split_rule) != 0},
      {"middle_ranks", given.middle_ranks != 0},
      {"forward_load", given.forward_load.count != 0},
      {"forward_store", given.forward_store.count != 0},
      {"backward_load", given.backward_load.count != 0},
      {"backward_store", given.backward_store.count != 0},
      {"direction", integer_in(given.direction) != 0},
      {"overwrite_source", given.overwrite_source != 0}};
  for (const auto& [name, set] : foreign) {
    if (set) refuse(std::string("the option ") + name + " is only for transforms and convolutions");
  }
  return common_options<ExchangeOptions>(given);
}

}  // namespace weft::c
