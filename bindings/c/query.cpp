#include "convert.hpp"
#include "weft/weft.hpp"

using namespace weft;
using namespace weft::c;

namespace {

SideInfo side_of(const weft_plan* handle, const weft_side& side) {
  const PlanBase& plan = *required(handle, "plan").plan;
  switch (checked_choice(side, WEFT_SPECTRAL_SIDE, "weft_side")) {
    case WEFT_INPUT:
      return plan.source(Direction::forward);
    case WEFT_OUTPUT:
      return plan.destination(Direction::forward);
    case WEFT_BACKWARD_SOURCE:
      return plan.source(Direction::backward);
    case WEFT_BACKWARD_DESTINATION:
      return plan.destination(Direction::backward);
    default:
      refuse("the middle, the interior and the spectral side have no arrays of their own");
  }
}

/// Applies `query` to a plan that has wavenumbers.
template <class Query>
auto with_modes(const weft_plan* plan, const Query& query) {
  const auto* convolution = dynamic_cast<Convolution*>(required(plan, "plan").plan.get());
  if (convolution != nullptr) return query(*convolution);
  return query(plan_as<Plan>(plan, "a transform or a convolution"));
}

Layout spectral_layout(const Plan& plan) { return plan.output_layout(); }
Layout spectral_layout(const Convolution& plan) { return plan.spectral_layout(); }

Layout layout_of(const weft_plan* plan, const weft_side& side) {
  switch (integer_in(side)) {
    case WEFT_MIDDLE:
      return plan_as<Convolution>(plan, "a convolution").middle_layout();
    case WEFT_SPECTRAL_SIDE:
      return with_modes(plan, [](const auto& either) { return spectral_layout(either); });
    case WEFT_INTERIOR:
      return plan_as<Halo>(plan, "a halo").interior_layout();
    default:
      return side_of(plan, side).layout;
  }
}

weft_side_info info_of(const SideInfo& side) {
  return {.layout = to_c(side.layout, side.shape.size()),
          .element = to_c(side.element),
          .shape = to_c(side.shape),
          .batch = side.batch,
          .bytes = side.bytes,
          .separate = side.separate ? 1 : 0,
          .raw = side.raw ? 1 : 0,
          .accumulates = side.accumulates ? 1 : 0};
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
          .buffer_workspace_bytes = plan.buffer_workspace_bytes(),
          .scratch_bytes = plan.scratch_bytes()};
}

}  // namespace

weft_status weft_get_layout(const weft_plan* plan, weft_side side, weft_layout* layout) {
  return guard([&] {
    const Layout found = layout_of(plan, side);
    required(layout, "layout") = to_c(found, plan->plan->input_shape().size());
  });
}

weft_status weft_allocate_side(const weft_plan* plan, weft_side side, void** data) {
  return guard([&] {
    required(data, "data") = nullptr;
    const std::size_t bytes = side_of(plan, side).bytes;
    const PlanBase& base = *plan->plan;
    *data = allocate_for_caller(base.in_place() ? base.in_place_bytes() : bytes, base.device());
  });
}

weft_status weft_get_side(const weft_plan* plan, weft_side side, weft_side_info* info) {
  return guard([&] { return_sized(info, info_of(side_of(plan, side)), "weft_side_info"); });
}

weft_status weft_plan_layouts(MPI_Comm comm, weft_indices shape, weft_type type,
                              const weft_options* options, weft_layouts* layouts) {
  return guard([&] {
    Options chosen;
    read_together(comm, [&] {
      check_size(required(layouts, "layouts"), "weft_layouts");
      from_c(shape);
      from_c(type);
      chosen = transform_options(options);
    });
    const Layouts found = plan_layouts(comm, from_c(shape), from_c(type), chosen);
    return_sized(layouts,
                 {.input = to_c(found.input, shape.count),
                  .output = to_c(found.output, shape.count),
                  .input_bytes = found.input_bytes,
                  .output_bytes = found.output_bytes,
                  .in_place_bytes = found.in_place_bytes,
                  .grid = to_c(found.grid)},
                 "weft_layouts");
  });
}

weft_status weft_get_info(const weft_plan* plan, weft_info* info) {
  return guard([&] { return_sized(info, info_of(*required(plan, "plan").plan), "weft_info"); });
}

weft_status weft_get_wavenumbers(const weft_plan* plan, int axis, double* values, size_t capacity) {
  return guard([&] {
    return_values(with_modes(plan, [&](const auto& either) { return either.wavenumbers(axis); }),
                  values, capacity);
  });
}

weft_status weft_get_weights(const weft_plan* plan, int axis, double* values, size_t capacity) {
  return guard([&] {
    return_values(with_modes(plan, [&](const auto& either) { return either.weights(axis); }),
                  values, capacity);
  });
}

weft_status weft_get_shells(const weft_plan* plan, weft_shell_info* info) {
  return guard([&] {
    const auto& spectrum = plan_as<PowerSpectrum>(plan, "a power spectrum");
    return_sized(info,
                 {0, spectrum.counts().size(), spectrum.size(), spectrum.edges().data(),
                  spectrum.counts().data(), spectrum.mean_wavenumbers().data()},
                 "weft_shell_info");
  });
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
