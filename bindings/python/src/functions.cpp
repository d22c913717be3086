// Repeats a call of `weft.fft` or a relative without going through its rules again, also for
// a NumPy array of another shape.

#include <nanobind/stl/string_view.h>

#include <memory>
#include <string>
#include <unordered_map>

#include "binding.hpp"
#include "plan_cache.hpp"
#include "weft/error.hpp"

namespace weft::python {
namespace {

/// A call's arguments and the forms of its arrays, as bytes.
class Key {
 public:
  Key() { bytes_.reserve(256); }

  /// Takes None, integers, strings, and tuples and lists of those. All else spoils the key.
  void add(nb::handle value) {
    PyObject* object = value.ptr();
    if (value.is_none()) {
      bytes_ += 'n';
    } else if (PyTuple_Check(object) || PyList_Check(object)) {
      bytes_ += '(';
      const bool shallow = ++depth_ < 4;
      for (Py_ssize_t i = 0; shallow && i < PySequence_Fast_GET_SIZE(object); ++i) {
        add(PySequence_Fast_GET_ITEM(object, i));
      }
      usable_ = usable_ && shallow;
      --depth_;
      bytes_ += ')';
    } else if (PyUnicode_CheckExact(object)) {
      add_number('s', PyObject_Hash(object));
    } else {
      const Py_ssize_t number = PyNumber_AsSsize_t(object, PyExc_OverflowError);
      if (number == -1 && PyErr_Occurred() != nullptr) spoil();
      add_number('i', number);
    }
  }

  /// Returns the address of a NumPy array. Its shape and strides come last.
  void* add_array(nb::handle array) {
    static PyObject* const dtype = PyUnicode_InternFromString("dtype");
    Py_buffer view;
    if (PyObject_GetBuffer(array.ptr(), &view, PyBUF_STRIDES) != 0) {
      spoil();
      return nullptr;
    }
    add_number(view.readonly != 0 ? 'r' : 'w', PyObject_Hash(nb::getattr(array, dtype).ptr()));
    bytes_ += static_cast<char>(to_address(view.buf) % alignof(double));
    bytes_ += static_cast<char>(view.ndim);
    shapeless_ = bytes_.size();
    for (int axis = 0; axis < view.ndim; ++axis) {
      add_number('x', view.shape[axis]);
      add_number('*', view.strides[axis]);
    }
    void* data = view.buf;
    PyBuffer_Release(&view);
    return data;
  }

  /// The key of all calls that differ only in the shape and strides of the last array.
  std::string family() const { return bytes_.substr(0, shapeless_); }
  bool usable() const { return usable_; }
  const std::string& bytes() const { return bytes_; }

 private:
  void add_number(char tag, Py_ssize_t number) {
    bytes_ += tag;
    bytes_.append(reinterpret_cast<const char*>(&number), sizeof number);
  }

  void spoil() {
    PyErr_Clear();
    usable_ = false;
  }

  std::string bytes_;
  std::size_t shapeless_ = 0;
  int depth_ = 0;
  bool usable_ = true;
};

/// What the rules made of a call. The first and the last function may be None.
struct Shortcut {
  std::string transform;
  /// From the caller's array to the one that the plan reads.
  nb::object prepare;
  nb::object make_result;
  nb::object address_of;
  /// Changes the result in place.
  nb::object finish;
};

using Shortcuts = std::unordered_map<std::string, std::shared_ptr<const Shortcut>>;

/// Guarded by the GIL, and never destroyed, because Python is gone by then.
struct Memory {
  static Memory& instance() {
    static auto* const memory = new Memory;
    return *memory;
  }

  Shortcuts calls;
  /// Here, `prepare` serves any shape, and `make_result` takes a shape and gives the function.
  Shortcuts families;
};

void keep(Shortcuts& shortcuts, const std::string& key, std::shared_ptr<const Shortcut> shortcut) {
  constexpr std::size_t most_shortcuts = 4096;
  if (shortcuts.size() >= most_shortcuts) shortcuts.clear();
  shortcuts[key] = std::move(shortcut);
}

std::shared_ptr<const Shortcut> find(const Shortcuts& shortcuts, const std::string& key) {
  const auto found = shortcuts.find(key);
  return found == shortcuts.end() ? nullptr : found->second;
}

std::shared_ptr<const Shortcut> shortcut_of(nb::handle steps) {
  return std::make_shared<const Shortcut>(
      Shortcut{nb::cast<std::string>(steps[0]), steps[1], steps[2], steps[3], steps[4]});
}

/// Without a `form`, the arrays are NumPy's, and tell theirs.
struct Arguments {
  Arguments(nb::handle options, nb::handle array, nb::handle out, nb::handle form) {
    key.add(options);
    key.add(form);
    if (!form.is_none()) return;
    source = key.add_array(array);
    if (!out.is_none()) destination = key.add_array(out);
  }

  Key key;
  void* source = nullptr;
  void* destination = nullptr;
};

void remember(nb::handle options, nb::handle array, nb::handle out, nb::handle form,
              nb::handle steps) {
  const Arguments call(options, array, out, form);
  if (call.key.usable()) keep(Memory::instance().calls, call.key.bytes(), shortcut_of(steps));
}

void remember_family(nb::handle options, nb::handle array, nb::handle steps) {
  const Arguments call(options, array, nb::none(), nb::none());
  if (call.key.usable()) keep(Memory::instance().families, call.key.family(), shortcut_of(steps));
}

/// Null if the rules must look at the array. A prepared one is row-major.
std::shared_ptr<const Shortcut> adapt(const Shortcut& family, nb::handle array) {
  const BufferView view(array);
  const Indices shape(view->shape, view->shape + view->ndim);
  Indices strides = shape;
  bool readable = true;
  for (Index axis = view->ndim - 1, dense = 1; axis >= 0; dense *= shape[axis--]) {
    const bool own = shape[axis] > 1 && family.prepare.is_none();
    strides[axis] = own ? view->strides[axis] / view->itemsize : shape[axis] > 1 ? dense : 1;
    if (own && (strides[axis] <= 0 || view->strides[axis] % view->itemsize != 0)) readable = false;
  }
  std::optional<Resized> resized = resize_transform(family.transform, shape, strides);
  if (!readable || !resized) return nullptr;
  return std::make_shared<const Shortcut>(Shortcut{std::move(resized->text), family.prepare,
                                                   family.make_result(to_python(resized->result)),
                                                   family.address_of, family.finish});
}

nb::object take(const Shortcut& shortcut, const Arguments& call, nb::handle array, nb::handle out,
                Stream stream) {
  const auto address_of = [&](nb::handle any) {
    return to_pointer(nb::cast<Address>(shortcut.address_of(any)));
  };
  const nb::object source =
      shortcut.prepare.is_none() ? nb::borrow(array) : shortcut.prepare(array);
  nb::object result = out.is_none() ? shortcut.make_result() : nb::borrow(out);
  const void* from = source.is(array) && call.source != nullptr ? call.source : address_of(source);
  void* to = call.destination != nullptr ? call.destination : address_of(result);
  bool ran = true;
  {
    const nb::gil_scoped_release without_gil;
    // A plan for a GPU is made on the current one, which only the rules see to.
    if (shortcut.transform.starts_with("cpu")) {
      run_transform(shortcut.transform, from, to, stream);
    } else {
      ran = run_cached(shortcut.transform, from, to, stream);
    }
  }
  if (!ran) return nb::none();
  if (!shortcut.finish.is_none()) shortcut.finish(result);
  return result;
}

/// None leaves the call to the rules, which also deal with overlap and a lack of memory.
nb::object repeat(nb::handle options, nb::handle array, nb::handle out, nb::handle form,
                  Address stream) {
  const Arguments call(options, array, out, form);
  if (!call.key.usable()) return nb::none();
  Memory& memory = Memory::instance();
  std::shared_ptr<const Shortcut> shortcut = find(memory.calls, call.key.bytes());
  try {
    if (!shortcut && out.is_none() && form.is_none()) {
      if (const auto family = find(memory.families, call.key.family())) {
        shortcut = adapt(*family, array);
      }
      if (shortcut) keep(memory.calls, call.key.bytes(), shortcut);
    }
    if (shortcut) return take(*shortcut, call, array, out, to_pointer(stream));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_MemoryError) && !error.matches(PyExc_RuntimeError)) throw;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::invalid_argument) throw;
  }
  return nb::none();
}

}  // namespace

void bind_functions(nb::module_& module) {
  module.def("remember", remember, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(),
             nb::arg());
  module.def("remember_family", remember_family);
  module.def("repeat", repeat, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg());
  module.def(
      "run_transform",
      [](std::string_view text, Address source, Address destination, Address stream) {
        run_transform(text, to_pointer(source), to_pointer(destination), to_pointer(stream));
      },
      WithoutGil());
  module.def("clear_plan_cache", clear_plan_cache, WithoutGil(),
             "Frees the plans that `fft` and its relatives have made.");
  module.def("plan_cache_size", [] {
    const CacheSize size = plan_cache_size();
    return nb::make_tuple(size.plans, size.bytes);
  });
  module.def("adjoint_weights",
             [](const std::string& name, Index length, bool spectral, Index first, Index end) {
               const Kind kind = parse<Kind>(name);
               std::vector<double> weights;
               for (Index index = first; index < end; ++index) {
                 weights.push_back(adjoint_weight(kind, length, spectral, index));
               }
               return weights;
             });
}

}  // namespace weft::python
