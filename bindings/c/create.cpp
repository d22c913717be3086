#include "convert.hpp"
#include "weft/weft.hpp"

using namespace weft;
using namespace weft::c;

namespace {

/// `read` converts the arguments, to those of `Made`'s constructor after the communicator.
template <class Made, class Read>
weft_status create_plan(weft_plan** plan, MPI_Comm comm, const Read& read) {
  return guard([&] {
    std::optional<decltype(read())> arguments;
    read_together(comm, [&] {
      required(plan, "plan") = nullptr;
      arguments = read();
    });
    Made made =
        std::apply([&](const auto&... values) { return Made(comm, values...); }, *arguments);
    *plan = new_together(comm, [&] { return weft_plan{std::make_unique<Made>(std::move(made))}; });
  });
}

Placement placement_or_default(const weft_placement* placement) {
  return placement != nullptr ? from_c(*placement) : Placement{};
}

}  // namespace

weft_status weft_create_transform(weft_plan** plan, MPI_Comm comm, weft_indices shape,
                                  weft_type type, const weft_options* options) {
  return create_plan<Plan>(plan, comm, [&] {
    return std::tuple(from_c(shape), from_c(type), transform_options(options));
  });
}

weft_status weft_create_convolution(weft_plan** plan, MPI_Comm comm, weft_indices shape,
                                    weft_type type, weft_domain domain, weft_operations operations,
                                    const weft_options* options) {
  return create_plan<Convolution>(plan, comm, [&] {
    return std::tuple(from_c(shape), from_c(type),
                      checked_choice(domain, Domain::physical, "weft_domain"), from_c(operations),
                      transform_options(options));
  });
}

weft_status weft_create_power_spectrum(weft_plan** plan, MPI_Comm comm, weft_indices shape,
                                       weft_type type, const weft_shells* shells,
                                       const weft_options* options) {
  return create_plan<PowerSpectrum>(plan, comm, [&] {
    const weft_shells given = upgraded(shells, weft_default_shells(), "weft_shells");
    return std::tuple(
        from_c(shape), from_c(type),
        Shells{from_c(given.edges, given.edge_count, "edges"),
               from_c(given.lengths, given.length_count, "lengths"), given.cross != 0},
        transform_options(options));
  });
}

weft_status weft_create_redistribution(weft_plan** plan, MPI_Comm comm, const weft_box* whole,
                                       weft_element element, const weft_placement* input,
                                       const weft_placement* output, const weft_options* options) {
  return create_plan<Redistribution>(plan, comm, [&] {
    return std::tuple(from_c(required(whole, "whole")), from_c(element),
                      placement_or_default(input), placement_or_default(output),
                      exchange_options(options));
  });
}

weft_status weft_create_halo(weft_plan** plan, MPI_Comm comm, const weft_box* whole,
                             weft_element element, const weft_placement* array, weft_indices widths,
                             weft_indices periodic_axes, const weft_options* options) {
  return create_plan<Halo>(plan, comm, [&] {
    return std::tuple(from_c(required(whole, "whole")), from_c(element),
                      placement_or_default(array), Ghosts{from_c(widths), from_c(periodic_axes)},
                      exchange_options(options));
  });
}

weft_status weft_set_variable(weft_plan* plan, weft_variable variable) {
  return guard([&] { required(plan, "plan").plan->set(from_c(variable)); });
}

void weft_destroy_plan(weft_plan* plan) { delete plan; }

weft_status weft_create_workspace(weft_workspace** workspace, MPI_Comm comm, size_t bytes,
                                  weft_device device, weft_transport transport) {
  return guard([&] {
    read_together(comm, [&] {
      required(workspace, "workspace") = nullptr;
      device_of(device);
      transport_of(transport);
    });
    const Workspace made(comm, bytes, device_of(device), transport_of(transport));
    *workspace = new_together(comm, [&] { return weft_workspace{made}; });
  });
}

weft_status weft_wrap_workspace(weft_workspace** workspace, void* data, size_t bytes,
                                weft_device device) {
  return guard([&] {
    required(workspace, "workspace") = nullptr;
    *workspace = new weft_workspace{Workspace::wrap(data, bytes, device_of(device))};
  });
}

weft_status weft_get_workspace(const weft_plan* plan, weft_workspace** workspace) {
  return guard([&] {
    required(workspace, "workspace") = nullptr;
    *workspace = new weft_workspace{required(plan, "plan").plan->workspace()};
  });
}

weft_status weft_set_workspace(weft_plan* plan, const weft_workspace* workspace) {
  return guard([&] {
    required(plan, "plan")
        .plan->set_workspace(workspace != nullptr ? workspace->workspace : Workspace());
  });
}

weft_status weft_get_workspace_memory(const weft_workspace* workspace, void** data, size_t* bytes) {
  return guard([&] {
    required(data, "data") = required(workspace, "workspace").workspace.data();
    required(bytes, "bytes") = workspace->workspace.bytes();
  });
}

void weft_destroy_workspace(weft_workspace* workspace) { delete workspace; }
