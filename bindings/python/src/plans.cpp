#include <algorithm>

#include "fields.hpp"
#include "weft/convolution.hpp"
#include "weft/halo.hpp"
#include "weft/plan.hpp"
#include "weft/power_spectrum.hpp"
#include "weft/redistribution.hpp"

namespace weft::python {
namespace {

/// An array that the package has checked: its address, a list of those, or the text of a fault.
class Argument {
 public:
  explicit Argument(nb::handle value) {
    if (nb::isinstance<nb::str>(value)) {
      buffer_.fault = nb::borrow<nb::str>(value).c_str();
    } else if (nb::isinstance<nb::list>(value)) {
      for (const nb::handle entry : value) entries_.emplace_back(read_value<void*>(entry));
      buffer_.entries = entries_;
    } else {
      buffer_.data = read_value<void*>(value);
    }
  }

  const Buffer& buffer() const { return buffer_; }

 private:
  std::vector<Buffer> entries_;
  Buffer buffer_;
};

/// Every call has one form: (source, destination, stream, user data, whether to time stages).
template <class Job, class Method>
auto call_of(Method method) {
  return [method](Job& job, nb::handle source, nb::handle destination, Address stream,
                  Address user_data, bool time_stages) {
    const Argument from(source);
    const Argument to(destination);
    const nb::gil_scoped_release without_gil;
    std::invoke(method, job, from.buffer(), to.buffer(),
                Call{to_pointer(stream), to_pointer(user_data), time_stages});
  };
}

auto halo_call(void (Halo::*method)(const Buffer&, const Call&)) {
  return call_of<Halo>([method](Halo& halo, const Buffer&, const Buffer& data, const Call& call) {
    (halo.*method)(data, call);
  });
}

template <class TwoWay>
auto start_call(Direction direction) {
  return call_of<TwoWay>([direction](TwoWay& plan, const Buffer& from, const Buffer& to,
                                     const Call& call) { plan.start(direction, from, to, call); });
}

nb::tuple describe_side(const SideInfo& side) {
  return nb::make_tuple(to_python(side.layout), to_python(side.shape), name_of(side.element.type),
                        side.element.bytes, side.separate, side.raw, side.accumulates);
}

nb::tuple describe_report(const Report& report) {
  return nb::make_tuple(report.json(), report.text());
}

void bind_base(nb::module_& module) {
  nb::class_<Workspace>(module, "Workspace")
      .def(nb::init<>())
      .def_static("maker",
                  [](std::size_t bytes, const std::string& device, const std::string& transport) {
                    return maker_of<Workspace>(bytes, parse<Device>(device),
                                               parse<Transport>(transport));
                  })
      .def_static("wrap",
                  [](Address data, std::size_t bytes, const std::string& device) {
                    return Workspace::wrap(to_pointer(data), bytes, parse<Device>(device));
                  })
      .def("nbytes", &Workspace::bytes);

  nb::class_<PlanBase>(module, "PlanBase")
      .def("sides",
           [](const PlanBase& plan, bool forward) {
             const Direction direction = forward ? Direction::forward : Direction::backward;
             return nb::make_tuple(describe_side(plan.source(direction)),
                                   describe_side(plan.destination(direction)));
           })
      .def("in_place", &PlanBase::in_place)
      .def("in_place_bytes", &PlanBase::in_place_bytes)
      .def("device", [](const PlanBase& plan) { return name_of(plan.device()); })
      .def("workspace_bytes", &PlanBase::workspace_bytes)
      .def("buffer_workspace_bytes", &PlanBase::buffer_workspace_bytes)
      .def("workspace", &PlanBase::workspace)
      .def("set_workspace", &PlanBase::set_workspace, WithoutGil())
      .def("set", [](PlanBase& plan, nb::handle variable) { plan.set(read_variable(variable)); })
      .def("progress", &PlanBase::progress, WithoutGil())
      .def("finish", &PlanBase::finish, WithoutGil())
      .def("report", [](const PlanBase& plan) { return describe_report(plan.report()); });
}

void bind_transforms(nb::module_& module) {
  nb::class_<Plan, PlanBase>(module, "Plan")
      .def_static("maker",
                  [](nb::handle shape, nb::handle element, nb::handle options) {
                    return maker_of<Plan>(read_indices(shape), read_element(element).type,
                                          read_options(options));
                  })
      .def("forward", call_of<Plan>(&Plan::forward))
      .def("backward", call_of<Plan>(&Plan::backward))
      .def("start_forward", start_call<Plan>(Direction::forward))
      .def("start_backward", start_call<Plan>(Direction::backward))
      .def("kind", [](const Plan& plan, int axis) { return name_of(plan.kinds().at(axis)); })
      .def("wavenumbers", &Plan::wavenumbers)
      .def("weights", &Plan::weights);

  nb::class_<Convolution, PlanBase>(module, "Convolution")
      .def_static("maker",
                  [](nb::handle shape, nb::handle element, bool spectral, nb::handle operations,
                     nb::handle options) {
                    return maker_of<Convolution>(read_indices(shape), read_element(element).type,
                                                 spectral ? Domain::spectral : Domain::physical,
                                                 read_operations(operations),
                                                 read_options(options));
                  })
      .def("execute", call_of<Convolution>(&Convolution::execute))
      .def("start_forward", call_of<Convolution>(&Convolution::start))
      .def("middle", [](const Convolution& plan) { return to_python(plan.middle_layout()); })
      .def("wavenumbers", &Convolution::wavenumbers)
      .def("weights", &Convolution::weights);

  nb::class_<PowerSpectrum, PlanBase>(module, "PowerSpectrum")
      .def_static("maker",
                  [](nb::handle shape, nb::handle element, const std::vector<double>& edges,
                     const std::vector<double>& lengths, bool cross, nb::handle options) {
                    return maker_of<PowerSpectrum>(read_indices(shape), read_element(element).type,
                                                   Shells{edges, lengths, cross},
                                                   read_options(options));
                  })
      .def("execute", call_of<PowerSpectrum>([](PowerSpectrum& plan, const Buffer& input,
                                                const Buffer& sums, const Call& call) {
             std::ranges::copy(plan.execute(input, call), static_cast<double*>(sums.data));
           }))
      .def("edges", &PowerSpectrum::edges)
      .def("counts", &PowerSpectrum::counts)
      .def("mean_wavenumbers", &PowerSpectrum::mean_wavenumbers);

  nb::class_<Layouts>(module, "Layouts").def("fields", [](const Layouts& found) {
    return nb::make_tuple(to_python(found.input), to_python(found.output), found.input_bytes,
                          found.output_bytes, found.in_place_bytes, to_python(found.grid));
  });
  module.def("plan_layouts", [](nb::handle shape, nb::handle element, nb::handle options) {
    return collective_step([extents = read_indices(shape), type = read_element(element).type,
                            chosen = read_options(options)](MPI_Comm comm) {
      return plan_layouts(comm, extents, type, chosen);
    });
  });
  module.def("dry_run", [](int ranks, int ranks_per_node, int rank, nb::handle shape,
                           nb::handle element, nb::handle options) {
    return describe_report(dry_run({ranks, ranks_per_node, rank}, read_indices(shape),
                                   read_element(element).type, read_options(options)));
  });
}

void bind_movements(nb::module_& module) {
  nb::class_<Redistribution, PlanBase>(module, "Redistribution")
      .def_static("maker",
                  [](nb::handle whole, nb::handle element, nb::handle input, nb::handle output,
                     nb::handle options) {
                    return maker_of<Redistribution>(read_box(whole), read_element(element),
                                                    read_placement(input), read_placement(output),
                                                    read_exchange_options(options));
                  })
      .def("forward", call_of<Redistribution>(&Redistribution::forward))
      .def("backward", call_of<Redistribution>(&Redistribution::backward))
      .def("start_forward", start_call<Redistribution>(Direction::forward))
      .def("start_backward", start_call<Redistribution>(Direction::backward));

  nb::class_<Halo, PlanBase>(module, "Halo")
      .def_static("maker",
                  [](nb::handle whole, nb::handle element, nb::handle array, nb::handle widths,
                     nb::handle periodic_axes, nb::handle options) {
                    return maker_of<Halo>(read_box(whole), read_element(element),
                                          read_placement(array),
                                          Ghosts{read_indices(widths), read_indices(periodic_axes)},
                                          read_exchange_options(options));
                  })
      .def("fill", halo_call(&Halo::fill))
      .def("sum", halo_call(&Halo::sum))
      .def("start_fill", halo_call(&Halo::start_fill))
      .def("start_sum", halo_call(&Halo::start_sum))
      .def("interior", [](const Halo& plan) { return to_python(plan.interior_layout()); });
}

}  // namespace

void bind_plans(nb::module_& module) {
  bind_base(module);
  bind_transforms(module);
  bind_movements(module);
}

}  // namespace weft::python
