#include "fields.hpp"
#include "weft/error.hpp"

namespace weft::python {
namespace {

/// Runs Python's signal handlers. What one raises is left for the package to raise again.
bool signal_is_pending() {
  const nb::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() == 0) return false;
  const nb::python_error raised;
  nb::module_::import_("weft._errors").attr("note_interrupt")(raised.value());
  return true;
}

Tuning read_tuning(nb::handle value) {
  Tuning tuning;
  Fields fields(value);
  fields.read("effort", tuning.effort);
  fields.read("wisdom", tuning.wisdom);
  fields.read("time_limit", tuning.time_limit);
  fields.read("warmup_runs", tuning.warmup_runs);
  fields.read("timed_runs", tuning.timed_runs);
  fields.read("transports", tuning.transports, read_list<Transport>);
  fields.read("kernels", tuning.kernels);
  fields.read("kernel_candidates", tuning.kernel_candidates);
  fields.read("log", tuning.log);
  tuning.interrupted = signal_is_pending;
  return tuning;
}

Operations read_direction(nb::handle value) {
  Operations operations;
  Fields fields(value);
  fields.read("load", operations.load, read_operations);
  fields.read("store", operations.store, read_operations);
  return operations;
}

OutputLayout read_output_layout(nb::handle value) {
  const auto name = nb::cast<std::string>(value);
  if (name == "transposed") return OutputLayout::transposed;
  if (name == "like_input") return OutputLayout::like_input;
  throw Error(ErrorCode::invalid_argument,
              "unknown output layout '" + name + "'; expected transposed or like_input");
}

template <class AnyOptions>
void read_common(Fields& fields, AnyOptions& options) {
  fields.read("batch", options.batch);
  fields.read("in_place", options.in_place);
  fields.read("device", options.device);
  fields.read("require_device", options.require_device);
  fields.read("stream", options.stream);
  fields.read("threads", options.threads);
  fields.read("transport", options.transport);
  fields.read("pipeline_depth", options.pipeline_depth);
  fields.read("workspace", options.workspace);
  fields.read("defer_workspace", options.defer_workspace);
  fields.read("workspace_limit", options.workspace_limit, [](nb::handle value) {
    return nb::isinstance<nb::str>(value) ? parse_bytes(nb::cast<std::string>(value))
                                          : nb::cast<std::size_t>(value);
  });
  fields.read("tuning", options.tuning, read_tuning);
  fields.refuse_unread();
}

}  // namespace

Options read_options(nb::handle value) {
  Options options;
  Fields fields(value);
  fields.read("kinds", options.kinds, read_list<Kind>);
  fields.read("norm", options.norm);
  fields.read("modes", options.modes);
  fields.read("samples", options.samples);
  fields.read("split_batch", options.split_batch);
  fields.read("input", options.input, read_placement);
  fields.read("output", options.output, read_placement);
  fields.read("output_layout", options.output_layout, read_output_layout);
  fields.read("origin", options.origin);
  fields.read("grid", options.grid);
  fields.read("split_rule", options.split_rule);
  fields.read("whole_axes", options.whole_axes);
  fields.read("first_slab", options.first_slab);
  fields.read("last_slab", options.last_slab);
  fields.read("middle_ranks", options.middle_ranks);
  fields.read("forward", options.forward, read_direction);
  fields.read("backward", options.backward, read_direction);
  fields.read("exchange_precision", options.exchange_precision);
  fields.read("engine", options.engine);
  fields.read("direction", options.direction);
  fields.read("overwrite_source", options.overwrite_source);
  read_common(fields, options);
  return options;
}

ExchangeOptions read_exchange_options(nb::handle value) {
  ExchangeOptions options;
  Fields fields(value);
  read_common(fields, options);
  return options;
}

}  // namespace weft::python
