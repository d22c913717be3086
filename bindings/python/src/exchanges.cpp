#include <nanobind/stl/tuple.h>

#include "fields.hpp"
#include "weft/files.hpp"
#include "weft/redistribution.hpp"
#include "weft/sparse.hpp"

namespace weft::python {
namespace {

using Messages = std::vector<std::tuple<int, Address, std::size_t>>;

Outbox make_outbox(std::size_t element_bytes, const Messages& messages) {
  Outbox outbox(element_bytes);
  for (const auto& [destination, data, count] : messages) {
    outbox.add(destination, to_pointer(data), count);
  }
  return outbox;
}

/// Asks Python for memory, from code that runs without the GIL.
template <class... Arguments>
void* ask_for_room(nb::handle function, const Arguments&... arguments) {
  const nb::gil_scoped_acquire gil;
  try {
    return read_value<void*>(function(arguments...));
  } catch (const nb::python_error& error) {
    rethrow_for_library(error);
  }
}

/// An array with a layout of its own, from (address, layout, element).
struct Part {
  explicit Part(nb::handle value) : layout(read_layout(value[1])) {
    buffer.data = read_value<void*>(value[0]);
    buffer.element = read_element(value[2]);
    buffer.layout = &layout;
  }
  Part(const Part& other) : layout(other.layout), buffer(other.buffer) { buffer.layout = &layout; }
  Part& operator=(const Part&) = delete;

  Layout layout;
  Buffer buffer;
};

/// A location as bytes, and options.
struct FileArguments {
  FileArguments(const nb::bytes& name, nb::handle value) : location(name.c_str(), name.size()) {
    Fields fields(value);
    fields.read("ghosts", options.ghosts);
    fields.read("raw", options.raw);
    fields.read("raw_shape", options.raw_shape);
    fields.read("raw_type", options.raw_type);
    fields.read("raw_offset", options.raw_offset);
    fields.read("durable", options.durable);
    fields.refuse_unread();
  }

  std::string location;
  FileOptions options;
};

auto file_call(decltype(read_array) function) {
  return [function](const nb::bytes& location, nb::handle options, nb::handle array) {
    return collective_step(
        [function, file = FileArguments(location, options), part = Part(array)](MPI_Comm comm) {
          function(comm, file.location, part.buffer, file.options);
        });
  };
}

void bind_files(nb::module_& module) {
  module.def("read_array", file_call(read_array));
  module.def("write_array", file_call(write_array));
  module.def("inspect_file", [](const nb::bytes& location, nb::handle options) {
    return collective_step([file = FileArguments(location, options)](MPI_Comm comm) {
      const FileInfo info = inspect_file(comm, file.location, file.options);
      return std::tuple(std::vector(info.shape.begin(), info.shape.end()), info.dtype);
    });
  });
}

void bind_sparse(nb::module_& module) {
  nb::class_<Outbox>(module, "Outbox")
      .def("__init__",
           [](Outbox* outbox, std::size_t element_bytes, const Messages& messages) {
             new (outbox) Outbox(make_outbox(element_bytes, messages));
           })
      .def("note_fault", &Outbox::note_fault)
      .def("use_datatype",
           [](Outbox& outbox, MPI_Fint datatype) { outbox.use_datatype(MPI_Type_f2c(datatype)); });

  nb::class_<SparseAlltoall>(module, "SparseAlltoall")
      .def(
          "__init__",
          [](SparseAlltoall* sparse, CommHandle comm, int algorithm) {
            new (sparse) SparseAlltoall(to_comm(comm), static_cast<SparseAlgorithm>(algorithm));
          },
          WithoutGil())
      .def("exchange_all",
           [](SparseAlltoall& sparse, const Outbox& outbox, nb::handle reserve) {
             const nb::gil_scoped_release without_gil;
             return sparse.exchange_all(
                 outbox, [&](std::size_t count) { return ask_for_room(reserve, count); });
           })
      .def("exchange_each",
           [](SparseAlltoall& sparse, const Outbox& outbox, nb::handle place) {
             const nb::gil_scoped_release without_gil;
             return sparse.exchange_each(outbox, [&](int source, std::size_t count) {
               return ask_for_room(place, source, count);
             });
           })
      .def(
          "exchange_into",
          [](SparseAlltoall& sparse, const Outbox& outbox, Address data, std::size_t capacity) {
            return sparse.exchange_into(outbox, to_pointer(data), capacity);
          },
          WithoutGil())
      .def("arrivals", [](const SparseAlltoall& sparse) {
        nb::list arrivals;
        for (const Arrival& arrival : sparse.arrivals()) {
          arrivals.append(nb::make_tuple(arrival.source, arrival.count));
        }
        return arrivals;
      });
}

}  // namespace

void bind_exchanges(nb::module_& module) {
  bind_sparse(module);
  bind_files(module);
  module.def("split_box", [](nb::handle shape, nb::handle grid, int rank, const std::string& rule) {
    return to_python(
        split_box(read_indices(shape), read_indices(grid), rank, parse<SplitRule>(rule)));
  });
  module.def("pencil", [](nb::handle shape, nb::handle grid, int axis, int rank, bool contiguous) {
    const Placement part = pencil(read_indices(shape), read_indices(grid), axis, rank, contiguous);
    return nb::make_tuple(to_python(part.box.value_or(Box{})), to_python(part.order));
  });
  module.def("copy_array", [](nb::handle source, nb::handle destination) {
    return collective_step([from = Part(source), to = Part(destination)](MPI_Comm comm) {
      copy_array(comm, from.buffer, to.buffer);
    });
  });
  module.def("gather", [](nb::handle source, int root, nb::handle reserve) {
    return collective_step([from = Part(source), root, reserve](MPI_Comm comm) {
      gather_array(comm, from.buffer, root, [&](const Layout& whole) {
        const nb::gil_scoped_acquire gil;
        return ask_for_room(reserve, to_python(whole));
      });
    });
  });
}

}  // namespace weft::python
