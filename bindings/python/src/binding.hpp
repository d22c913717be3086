#pragma once

// weft._core, which only the typed package around it calls. Arrays cross as addresses, and
// communicators as Fortran handles.

#include <mpi.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "weft/options.hpp"

namespace weft::python {

namespace nb = nanobind;

using Address = std::uintptr_t;
using CommHandle = std::int64_t;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

inline void* to_pointer(Address address) { return reinterpret_cast<void*>(address); }
inline Address to_address(const void* pointer) { return reinterpret_cast<Address>(pointer); }

/// An array's memory, shape and strides, by the buffer protocol.
class BufferView {
 public:
  explicit BufferView(nb::handle array) {
    if (PyObject_GetBuffer(array.ptr(), &view_, PyBUF_STRIDES) != 0) throw nb::python_error();
  }
  BufferView(const BufferView&) = delete;
  ~BufferView() { PyBuffer_Release(&view_); }

  const Py_buffer* operator->() const { return &view_; }

 private:
  Py_buffer view_{};
};

/// No Fortran handle: it stands for this process alone, for which MPI need not be initialised.
inline constexpr CommHandle alone = CommHandle{1} << 40;

inline MPI_Comm to_comm(CommHandle handle) {
  return handle == alone ? MPI_COMM_SELF : MPI_Comm_f2c(static_cast<MPI_Fint>(handle));
}

/// Reading the arguments may fail on one rank alone, so the package compares outcomes before it
/// gives a communicator to the function that this returns.
template <class Work>
nb::object collective_step(Work work) {
  return nb::cpp_function([work = std::move(work)](CommHandle comm) {
    const nb::gil_scoped_release without_gil;
    return work(to_comm(comm));
  });
}

template <class Made, class... Arguments>
nb::object maker_of(Arguments... arguments) {
  return collective_step([=](MPI_Comm comm) { return Made(comm, arguments...); });
}

/// For what a Python function raises inside a call, which every rank has to hear of.
[[noreturn]] void rethrow_for_library(const nb::python_error& error);

/// Each reads the plain form that weft._options gives to the Python type of the same name.
Options read_options(nb::handle value);
ExchangeOptions read_exchange_options(nb::handle value);
std::vector<Operation> read_operations(nb::handle value);
Variable read_variable(nb::handle value);
Placement read_placement(nb::handle value);
Layout read_layout(nb::handle value);
Box read_box(nb::handle value);
Element read_element(nb::handle value);
Indices read_indices(nb::handle value);

nb::tuple to_python(const Indices& values);
nb::tuple to_python(const Box& box);
nb::tuple to_python(const Layout& layout);

void bind_host_arrays(nb::module_& module);
void bind_plans(nb::module_& module);
void bind_exchanges(nb::module_& module);
void bind_devices(nb::module_& module);
void bind_functions(nb::module_& module);
void bind_xla(nb::module_& module);

}  // namespace weft::python
