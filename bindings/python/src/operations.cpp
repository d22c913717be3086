#include <nanobind/stl/complex.h>

#include "fields.hpp"

namespace weft::python {
namespace {

/// The Python plan keeps `function` alive. A reference held here would hide cycles from the
/// garbage collector.
void call_python(nb::handle function, const Run& run) {
  const nb::gil_scoped_acquire gil;
  try {
    function(nb::make_tuple(to_address(run.input), run.input_stride, run.input_field_stride),
             nb::make_tuple(to_address(run.output), run.output_stride, run.output_field_stride),
             run.count, to_python(Indices(run.index, run.index + run.dimensions)), run.axis,
             run.batch, nb::make_tuple(to_address(run.buffer), run.offset, run.offset_stride));
  } catch (const nb::python_error& error) {
    rethrow_for_library(error);
  }
}

/// A Python callable, or the address of a C function that takes a pointer to a run.
std::function<void(const Run&)> read_function(nb::handle value) {
  if (!nb::isinstance<nb::int_>(value)) return [value](const Run& run) { call_python(value, run); };
  const auto function = reinterpret_cast<void (*)(const Run*)>(nb::cast<Address>(value));
  return [function](const Run& run) { function(&run); };
}

Callback read_callback(Fields& fields) {
  Callback callback;
  fields.read("cpu", callback.cpu, read_function);
  fields.read("cuda_source", callback.cuda_source);
  fields.read("cuda_name", callback.cuda_name);
  fields.read("input", callback.input, read_element);
  fields.read("output", callback.output, read_element);
  fields.read("raw", callback.raw);
  fields.read("shared_bytes", callback.shared_bytes);
  fields.read("input_fields", callback.input_fields);
  fields.read("output_fields", callback.output_fields);
  fields.read("line_axis", callback.line_axis);
  fields.read("user_data", callback.user_data);
  return callback;
}

Formula read_formula(nb::handle value) {
  Fields fields(value);
  Formula formula;
  fields.read("text", formula.text);
  for (const nb::handle item : value["variables"]) formula.variables.push_back(read_variable(item));
  return formula;
}

Operation read_operation(nb::handle value) {
  Fields fields(value);
  const auto get = [&]<class T>(const char* key, T result) {
    fields.read(key, result);
    return result;
  };
  const std::string name = get("operation", std::string());
  if (name == "Callback") return read_callback(fields);
  if (name == "Convert") return Convert{get("type", ElementType()), get("offset", 0.0)};
  if (name == "Scale") return Scale{get("factor", 1.0)};
  if (name == "Multiply") {
    return Multiply{to_pointer(get("factors", Address())), get("type", ElementType()),
                    get("strides", Indices()), get("batch_stride", Index())};
  }
  if (name == "MultiplyAxis") {
    return MultiplyAxis{get("axis", 0), get("factors", std::vector<std::complex<double>>())};
  }
  if (name == "Formula") return read_formula(value);
  if (name == "Tridiagonal") {
    const std::vector<double> none;
    return Tridiagonal{get("axis", 0), get("lower", none), get("diagonal", none),
                       get("upper", none), read_formula(value["shift"])};
  }
  if (name == "Centre") return Centre{};
  if (name == "SquaredMagnitude") return SquaredMagnitude{};
  if (name == "SumBatch") return SumBatch{get("group", Index()), get("accumulate", false)};
  throw nb::type_error((name + " is not an operation").c_str());
}

}  // namespace

Variable read_variable(nb::handle value) {
  Fields fields(value);
  Variable variable;
  fields.read("name", variable.name);
  fields.read("type", variable.type);
  fields.read("value", variable.value);
  fields.read("array", variable.array);
  fields.read("factors", variable.data);
  fields.read("strides", variable.strides);
  fields.read("batch_stride", variable.batch_stride);
  return variable;
}

std::vector<Operation> read_operations(nb::handle value) {
  std::vector<Operation> operations;
  for (const nb::handle item : value) operations.push_back(read_operation(item));
  return operations;
}

}  // namespace weft::python
