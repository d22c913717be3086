#include "convert.hpp"
#include "weft/weft.hpp"

using namespace weft;
using namespace weft::c;

namespace {

const Layout& layout_of(const weft_plan* plan, const weft_side& side) {
  switch (checked_choice(side, WEFT_INTERIOR, "weft_side")) {
    case WEFT_INPUT:
      return required(plan, "plan").plan->input_layout();
    case WEFT_OUTPUT:
      return required(plan, "plan").plan->output_layout();
    case WEFT_MIDDLE:
      return plan_as<Convolution>(plan, "a convolution").middle_layout();
    default:
      return plan_as<Halo>(plan, "a halo").interior_layout();
  }
}

void return_values(const std::vector<double>& found, double* values, std::size_t capacity) {
  if (found.size() > capacity) {
    refuse("there are " + std::to_string(found.size()) + " values, and room for " +
           std::to_string(capacity));
  }
  if (!found.empty()) std::copy(found.begin(), found.end(), &required(values, "values"));
}

void return_report(const Report& report, const weft_format& format, const char** text) {
  const bool json = checked_choice(format, WEFT_JSON, "weft_format") == WEFT_JSON;
  return_text(text, json ? report.json() : report.text());
}

weft_info info_of(const PlanBase& plan) {
  const Report report = plan.report();
  Indices kinds;
  if (const auto* transform = dynamic_cast<const Plan*>(&plan)) {
    for (const Kind kind : transform->kinds()) kinds.push_back(static_cast<Index>(kind));
  }
  return {.input_shape = to_c(plan.input_shape()),
          .output_shape = to_c(plan.output_shape()),
          .kinds = to_c(kinds),
          .grid = to_c(report.grid),
          .input_element = to_c(plan.input_element()),
          .output_element = to_c(plan.output_element()),
          .in_place = plan.in_place() ? 1 : 0,
          .device = static_cast<weft_device>(plan.device()),
          .engine = static_cast<weft_engine>(report.engine),
          .transport = static_cast<weft_transport>(report.transport),
          .network_transport = static_cast<weft_transport>(report.network_transport),
          .threads = report.threads,
          .stream = plan.stream(),
          .in_place_bytes = plan.in_place_bytes(),
          .workspace_bytes = plan.workspace_bytes(),
          .buffer_workspace_bytes = plan.buffer_workspace_bytes()};
}

}  // namespace

weft_status weft_get_layout(const weft_plan* plan, weft_side side, weft_layout* layout) {
  return guard([&] {
    const Layout& found = layout_of(plan, side);
    required(layout, "layout") = to_c(found, plan->plan->input_shape().size());
  });
}

weft_status weft_allocate_side(const weft_plan* plan, weft_side side, void** data) {
  return guard([&] {
    required(data, "data") = nullptr;
    const auto elements = static_cast<std::size_t>(layout_of(plan, side).size());
    if (side != WEFT_INPUT && side != WEFT_OUTPUT)
      refuse("only the input and the output have arrays");
    const PlanBase& base = *plan->plan;
    const Element element = side == WEFT_INPUT ? base.input_element() : base.output_element();
    *data = allocate_for_caller(base.in_place() ? base.in_place_bytes() : elements * element.bytes,
                                base.device());
  });
}

weft_status weft_get_info(const weft_plan* plan, weft_info* info) {
  return guard([&] {
    check_size(required(info, "info"), "weft_info");
    weft_info whole = info_of(*required(plan, "plan").plan);
    whole.size = info->size;
    std::memcpy(info, &whole, whole.size);
  });
}

weft_status weft_get_wavenumbers(const weft_plan* plan, int axis, double* values, size_t capacity) {
  return guard([&] {
    return_values(plan_as<Plan>(plan, "a transform").wavenumbers(axis), values, capacity);
  });
}

weft_status weft_get_weights(const weft_plan* plan, int axis, double* values, size_t capacity) {
  return guard(
      [&] { return_values(plan_as<Plan>(plan, "a transform").weights(axis), values, capacity); });
}

weft_status weft_get_report(const weft_plan* plan, weft_format format, const char** text) {
  return guard([&] { return_report(required(plan, "plan").plan->report(), format, text); });
}

weft_status weft_dry_run(int ranks, int ranks_per_node, int rank, weft_indices shape,
                         weft_type type, const weft_options* options, weft_format format,
                         const char** text) {
  return guard([&] {
    return_report(dry_run({ranks, ranks_per_node, rank}, from_c(shape), from_c(type),
                          transform_options(options)),
                  format, text);
  });
}
