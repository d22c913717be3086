#include "binding.hpp"
#include "weft/device.hpp"
#include "weft/memory.hpp"

namespace weft::python {
namespace {

template <class Choice>
nb::list list_capabilities(const std::vector<Capability<Choice>>& choices) {
  nb::list rows;
  for (const Capability<Choice>& choice : choices) {
    rows.append(nb::make_tuple(name_of(choice.name), name_of(choice.device), choice.obstacle));
  }
  return rows;
}

nb::list gather_capabilities(CommHandle comm, const std::string& device) {
  std::vector<RankCapabilities> ranks;
  {
    const nb::gil_scoped_release without_gil;
    ranks = capabilities(to_comm(comm), {parse<Device>(device)});
  }
  nb::list rows;
  for (const RankCapabilities& rank : ranks) {
    rows.append(nb::make_tuple(
        rank.rank, rank.host, rank.cores, rank.processor, name_of(rank.device), rank.device_number,
        rank.device_name, rank.gpu_obstacle, nb::make_tuple(rank.memory.free, rank.memory.total),
        list_capabilities(rank.engines), list_capabilities(rank.transports)));
  }
  return rows;
}

}  // namespace

void bind_devices(nb::module_& module) {
  module.def("initialize_device", [](const std::string& device, bool required, int number) {
    DeviceOptions options{parse<Device>(device), required};
    if (number >= 0) options.number = number;
    return collective_step(
        [=](MPI_Comm comm) { return name_of(initialize_device(comm, options)); });
  });
  module.def("device_name",
             [](const std::string& device) { return name_of(parse<Device>(device)); });
  module.def("capabilities", gather_capabilities);
  module.def("is_fallback", is_fallback, "Whether a GPU was asked for and the host stands in.");
  module.def("device_count", device_count, "The usable GPUs that this process sees.");
  module.def("current_device", current_device, "The number of the GPU in use, or HOST_DEVICE.");
  module.def("set_device", set_device, nb::arg("number"), "Chooses the GPU of later plans.");
  module.def(
      "device_type", [] { return name_of(device_type()); }, "Of the current device: cpu or gpu.");
  module.def(
      "describe_device", [](const std::string& prefix) { return describe_device(prefix); },
      nb::arg("prefix") = "", "Some lines about the current device, each starting with `prefix`.");
  module.def("memory_info", [] {
    const MemoryInfo memory = memory_info();
    return nb::make_tuple(memory.free, memory.total);
  });
  module.def("log_memory",
             [](const std::string& path, const std::string& tag) { log_memory(path, tag); });
  module.def("allocations", [](const std::string& device) {
    const Allocations held = allocations(parse<Device>(device));
    return nb::make_tuple(held.live_count, held.live_bytes, held.peak_count, held.peak_bytes);
  });
  module.def(
      "synchronize", [](Address stream) { synchronize(to_pointer(stream)); }, WithoutGil());
}

}  // namespace weft::python
