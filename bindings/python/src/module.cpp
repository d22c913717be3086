#include <stdexcept>

#include "binding.hpp"
#include "weft/error.hpp"

namespace weft::python {
namespace {

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object exception =
        nb::module_::import_("weft._errors")
            .attr("from_core")(static_cast<int>(error.code()), nb::bytes(error.what()));
    PyErr_SetObject(exception.type().ptr(), exception.ptr());
  }
}

}  // namespace

void rethrow_for_library(const nb::python_error& error) {
  if (error.matches(PyExc_Exception)) throw std::runtime_error(error.what());
  throw Error(ErrorCode::interrupted, "a callback was interrupted");
}

}  // namespace weft::python

NB_MODULE(_core, module) {
  using namespace weft::python;
  // A plan in a global variable or a cache is no leak.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate_error);
  module.attr("version") = WEFT_VERSION;
  module.attr("alone") = alone;
#ifdef WEFT_NO_MPI
  module.attr("mpi_obstacle") = WEFT_NO_MPI;
#else
  module.attr("mpi_obstacle") = "";
#endif
#ifdef OPEN_MPI
  module.attr("open_mpi") = true;
#else
  module.attr("open_mpi") = false;
#endif
  bind_host_arrays(module);
  bind_plans(module);
  bind_exchanges(module);
  bind_devices(module);
  bind_functions(module);
  bind_xla(module);
}
