#include <bit>

#include "convert.hpp"

namespace weft::c {
namespace {

static_assert(sizeof(weft_run) == sizeof(Run) && offsetof(weft_run, axis) == offsetof(Run, axis) &&
              offsetof(weft_run, user_data) == offsetof(Run, user_data));

Callback callback_of(const weft_operation& given) {
  Callback callback{
      .cuda_source = given.cuda_source != nullptr ? given.cuda_source : "",
      .cuda_name = given.cuda_name != nullptr ? given.cuda_name : "",
      .input = optional_element(given.input),
      .output = optional_element(given.output),
      .raw = given.raw != 0,
      .shared_bytes = given.shared_bytes,
      .input_fields = given.input_fields,
      .output_fields = given.output_fields,
      .line_axis = given.line_axis == -1 ? std::nullopt : std::optional(given.line_axis),
      .user_data = given.user_data};
  if (given.cpu == nullptr) return callback;
  callback.cpu = [function = given.cpu](const Run& run) {
    const auto same = std::bit_cast<weft_run>(run);
    if (const int result = function(&same); result != 0) {
      throw Error(ErrorCode::callback, "a callback returned " + std::to_string(result));
    }
  };
  return callback;
}

template <class Factor>
MultiplyAxis axis_factors(const weft_operation& given) {
  if (given.count < 0) refuse("a count of factors is negative");
  const Factor* first = &required(static_cast<const Factor*>(given.factors), "factors");
  return {given.axis, {first, first + given.count}};
}

Formula formula_of(const weft_operation& given) {
  Formula formula{&required(given.text, "the text of a formula"), {}, given.fortran_numbering != 0};
  if (given.variable_count < 0) refuse("a count of variables is negative");
  for (int i = 0; i < given.variable_count; ++i) {
    formula.variables.push_back(from_c((&required(given.variables, "a list of variables"))[i]));
  }
  return formula;
}

Operation operation_of(const weft_operation& given) {
  switch (checked_choice(given.kind, WEFT_OPERATION_TRIDIAGONAL, "weft_operation_kind")) {
    case WEFT_OPERATION_CALLBACK:
      return callback_of(given);
    case WEFT_OPERATION_CONVERT:
      return Convert{from_c(given.type), given.value};
    case WEFT_OPERATION_SCALE:
      return Scale{given.value};
    case WEFT_OPERATION_MULTIPLY:
      return Multiply{given.factors, from_c(given.type), from_c(given.strides), given.batch_stride};
    case WEFT_OPERATION_MULTIPLY_AXIS:
      if (from_c(given.type) == ElementType::float64) return axis_factors<double>(given);
      if (given.type == WEFT_COMPLEX128) return axis_factors<std::complex<double>>(given);
      refuse("the factors of an axis must be float64 or complex128");
    case WEFT_OPERATION_CENTRE:
      return Centre{};
    case WEFT_OPERATION_SQUARED_MAGNITUDE:
      return SquaredMagnitude{};
    case WEFT_OPERATION_FORMULA:
      return formula_of(given);
    case WEFT_OPERATION_TRIDIAGONAL:
      return Tridiagonal{given.axis, from_c(given.lower, given.count, "lower"),
                         from_c(given.diagonal, given.count, "diagonal"),
                         from_c(given.upper, given.count, "upper"), formula_of(given)};
    default:
      return SumBatch{given.count, given.accumulate != 0};
  }
}

}  // namespace

Variable from_c(const weft_variable& variable) {
  Variable result(&required(variable.name, "the name of a variable"),
                  std::complex(variable.real, variable.imaginary));
  result.type = from_c(variable.type);
  result.array = variable.is_array != 0;
  result.data = variable.data;
  result.strides = from_c(variable.strides);
  result.batch_stride = variable.batch_stride;
  return result;
}

std::vector<double> from_c(const double* values, Index count, const char* name) {
  if (count < 0) refuse(name, "has a negative count");
  if (count > 0) required(values, name);
  return {values, values + count};
}

std::vector<Operation> from_c(const weft_operations& operations) {
  if (operations.count < 0) refuse("a count of operations is negative");
  std::vector<Operation> result;
  // The entries are as far apart as the caller's version of the structure is long.
  const auto* next = reinterpret_cast<const std::byte*>(operations.list);
  for (int i = 0; i < operations.count; ++i) {
    const auto& given =
        required(reinterpret_cast<const weft_operation*>(next), "a list of operations");
    result.push_back(operation_of(upgraded(&given, weft_centre(), "a weft_operation")));
    next += given.size;
  }
  return result;
}

}  // namespace weft::c
