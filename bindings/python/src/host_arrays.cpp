// From Python, a look at a NumPy array takes longer than a small transform.

#include <algorithm>
#include <utility>

#include "binding.hpp"

namespace weft::python {
namespace {

/// Writable arrays of one class, dtype and shape, with the same strides in bytes.
class ArrayForm {
 public:
  ArrayForm(nb::object type, nb::object dtype, std::vector<Index> shape, std::vector<Index> strides)
      : type_(std::move(type)),
        dtype_(std::move(dtype)),
        shape_(std::move(shape)),
        strides_(std::move(strides)) {}

  /// 0 for anything else.
  Address address(nb::handle array) const {
    if (!array.type().is(type_) || !nb::getattr(array, dtype_name_).equal(dtype_)) return 0;
    const BufferView view(array);
    if (view->readonly != 0 ||
        !std::equal(shape_.begin(), shape_.end(), view->shape, view->shape + view->ndim)) {
      return 0;
    }
    for (int axis = 0; axis < view->ndim; ++axis) {
      if (shape_[axis] > 1 && view->strides[axis] != strides_[axis]) return 0;
    }
    return to_address(view->buf);
  }

 private:
  nb::object type_;
  nb::object dtype_;
  nb::object dtype_name_ = nb::steal(PyUnicode_InternFromString("dtype"));
  std::vector<Index> shape_;
  std::vector<Index> strides_;
};

}  // namespace

void bind_host_arrays(nb::module_& module) {
  module.def("host_address", [](nb::handle array) { return to_address(BufferView(array)->buf); });
  nb::class_<ArrayForm>(module, "ArrayForm")
      .def(nb::init<nb::object, nb::object, std::vector<Index>, std::vector<Index>>())
      .def("address", &ArrayForm::address);
}

}  // namespace weft::python
