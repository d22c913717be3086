#pragma once

#include <array>
#include <complex>
#include <string>
#include <utility>
#include <vector>

#include "weft/operation.hpp"

/// Makers for the operations that a plan applies on load, on store, or inside a convolution.
/// Callables are copied into the plan and called, as constants, on several threads at once.
namespace weft::inline WEFT_ABI::ops {

/// First on load: the array holds `From`, and each component has `offset` subtracted.
template <class From>
Convert convert(double offset = 0) {
  static_assert(element_type_of<From> != ElementType::opaque, "use ops::map for this type");
  return {element_type_of<From>, offset};
}

inline Scale scale(double factor) { return {factor}; }

/// By real or complex factors that lie like the array on that side, unless `strides` says
/// otherwise. The plan keeps the pointer and reads the factors at every call.
template <class T>
Multiply multiply(const T* factors, const Indices& strides = {}, Index batch_stride = 0) {
  return {factors, element_type_of<T>, strides, batch_stride};
}

/// By one real or complex factor for each global index of `axis`. The factors are copied.
template <class Range = std::vector<std::complex<double>>>
MultiplyAxis multiply_axis(int axis, const Range& factors) {
  return {axis, std::vector<std::complex<double>>(std::begin(factors), std::end(factors))};
}

inline Centre centre() { return {}; }

inline SquaredMagnitude squared_magnitude() { return {}; }

inline SumBatch sum_batch(Index group, bool accumulate = false) { return {group, accumulate}; }

/// For example `formula("v * exp(-a * k0**2)", {{"a", 0.1}})`.
inline Formula formula(std::string text, std::vector<Variable> variables = {}) {
  return {std::move(text), std::move(variables)};
}

/// An array of a formula that `PlanBase::set` gives after planning.
template <class T>
Variable later(std::string name) {
  return {std::move(name), static_cast<const T*>(nullptr)};
}

inline Tridiagonal tridiagonal(int axis, std::vector<double> lower, std::vector<double> diagonal,
                               std::vector<double> upper, Formula shift = {"0"}) {
  return {axis, std::move(lower), std::move(diagonal), std::move(upper), std::move(shift)};
}

/// Where an element lies. It is valid only during the call that gets it.
class Where {
 public:
  /// Element `position` of a run.
  Where(const Run& run, Index position) : run_(run), position_(position) {}

  /// The global index along `axis`.
  Index operator[](int axis) const {
    return run_.index[axis] + (axis == run_.axis ? position_ : 0);
  }
  int dimensions() const { return run_.dimensions; }
  /// The global batch index; 0 where the callback sees all fields.
  Index batch() const { return run_.batch; }
  /// The element's offset in the caller's array; 0 in the middle of a convolution.
  Index offset() const { return run_.offset + position_ * run_.offset_stride; }
  template <class T = void>
  T* user_data() const {
    return static_cast<T*>(run_.user_data);
  }

 private:
  const Run& run_;
  Index position_;
};

/// A function, or any callable, that takes a whole `Run` of `In` and gives `Out`.
template <class In, class Out = In, class Function>
Callback runs(Function function, void* user_data = nullptr) {
  return {.cpu = std::move(function),
          .input = Element::of<In>(),
          .output = Element::of<Out>(),
          .user_data = user_data};
}

namespace detail {

/// It works on a copy of the run, which the compiler can keep in registers.
template <class Step>
[[gnu::always_inline]] inline void sweep(const Step& step, Run run, int axis) {
  run.axis = axis;
  for (Index i = 0; i < run.count; ++i) step(run, i, Where(run, i));
}

/// Calls `step(run, position, where)` for each element. The usual axes get loops of their own, out
/// of which the compiler can lift all that depends on the other indices.
template <class In, class Out, class Step>
Callback each_element(Step step, void* user_data) {
  const auto loop = [step = std::move(step)](const Run& run) {
    if (run.axis == 2) return sweep(step, run, 2);
    if (run.axis == 1) return sweep(step, run, 1);
    sweep(step, run, run.axis);
  };
  return runs<In, Out>(loop, user_data);
}

template <class T>
const T& input_of(const Run& run, Index i, Index field = 0) {
  return static_cast<const T*>(run.input)[i * run.input_stride + field * run.input_field_stride];
}

template <class T>
T& output_of(const Run& run, Index i, Index field = 0) {
  return static_cast<T*>(run.output)[i * run.output_stride + field * run.output_field_stride];
}

}  // namespace detail

/// `Out function(In value, const Where& where)`, inlined into a loop over each run.
template <class In, class Out = In, class Function>
Callback map(Function function, void* user_data = nullptr) {
  const auto step = [function = std::move(function)](const Run& run, Index i, const Where& where) {
    detail::output_of<Out>(run, i) = function(detail::input_of<In>(run, i), where);
  };
  return detail::each_element<In, Out>(step, user_data);
}

/// First on load: `Out function(const In* array, Index offset, const Where& where)`.
template <class In, class Out = In, class Function>
Callback raw_load(Function function, void* user_data = nullptr) {
  const auto step = [function = std::move(function)](const Run& run, Index i, const Where& where) {
    detail::output_of<Out>(run, i) =
        function(static_cast<const In*>(run.buffer), where.offset(), where);
  };
  Callback callback = detail::each_element<In, Out>(step, user_data);
  callback.raw = true;
  return callback;
}

/// Last on store: `void function(Out* array, Index offset, In value, const Where& where)`.
template <class In, class Out = In, class Function>
Callback raw_store(Function function, void* user_data = nullptr) {
  const auto step = [function = std::move(function)](const Run& run, Index i, const Where& where) {
    function(static_cast<Out*>(run.buffer), where.offset(), detail::input_of<In>(run, i), where);
  };
  Callback callback = detail::each_element<In, Out>(step, user_data);
  callback.raw = true;
  return callback;
}

/// In a convolution, on all fields of the batch at one point:
/// `std::array<T, Outputs> function(const std::array<T, Inputs>& values, const Where& where)`.
template <class T, int Inputs, int Outputs = Inputs, class Function>
Callback fields(Function function, void* user_data = nullptr) {
  const auto step = [function = std::move(function)](const Run& run, Index i, const Where& where) {
    std::array<T, Inputs> values;
    for (int field = 0; field < Inputs; ++field) values[field] = detail::input_of<T>(run, i, field);
    const std::array<T, Outputs> results = function(std::as_const(values), where);
    for (int field = 0; field < Outputs; ++field) {
      detail::output_of<T>(run, i, field) = results[field];
    }
  };
  Callback callback = detail::each_element<T, T>(step, user_data);
  callback.input_fields = Inputs;
  callback.output_fields = Outputs;
  return callback;
}

/// A whole line of a convolution, to be changed in place.
template <class T>
class Line {
 public:
  Line(T* data, Index size, Index stride) : data_(data), size_(size), stride_(stride) {}

  T& operator[](Index i) const { return data_[i * stride_]; }
  Index size() const { return size_; }
  T* data() const { return data_; }
  /// In elements.
  Index stride() const { return stride_; }

 private:
  T* data_;
  Index size_;
  Index stride_;
};

/// In a convolution on the CPU: `void function(Line<T> line, const Where& start)` for each line
/// along `axis`.
template <class T, class Function>
Callback lines(int axis, Function function, void* user_data = nullptr) {
  const auto whole_line = [function = std::move(function)](const Run& run) {
    const Line<T> line(static_cast<T*>(run.output), run.count, run.output_stride);
    if (run.input != run.output) {
      for (Index i = 0; i < run.count; ++i) line[i] = detail::input_of<T>(run, i);
    }
    function(line, Where(run, 0));
  };
  Callback callback = runs<T>(whole_line, user_data);
  callback.line_axis = axis;
  return callback;
}

/// The device function `name` in CUDA `source`, which takes and gives the type that reaches it.
inline Callback cuda(std::string source, std::string name, void* user_data = nullptr) {
  return {.cuda_source = std::move(source), .cuda_name = std::move(name), .user_data = user_data};
}

/// The same for a function that takes `In` and gives `Out`.
template <class In, class Out = In>
Callback cuda(std::string source, std::string name, void* user_data = nullptr) {
  Callback callback = cuda(std::move(source), std::move(name), user_data);
  callback.input = Element::of<In>();
  callback.output = Element::of<Out>();
  return callback;
}

/// One callback for both devices. The CPU form decides its types, its fields and whether it is raw.
/// It has one `user_data`: that of the CPU form, or else that of the CUDA form.
inline Callback either(Callback cpu_form, Callback cuda_form) {
  cpu_form.cuda_source = std::move(cuda_form.cuda_source);
  cpu_form.cuda_name = std::move(cuda_form.cuda_name);
  cpu_form.shared_bytes = cuda_form.shared_bytes;
  if (cpu_form.user_data == nullptr) cpu_form.user_data = cuda_form.user_data;
  return cpu_form;
}

}  // namespace weft::inline WEFT_ABI::ops
