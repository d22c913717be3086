#pragma once

#include <complex>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "weft/element.hpp"
#include "weft/indices.hpp"

namespace weft::inline WEFT_ABI {

/// Neighbouring elements along one axis, as a CPU callback gets them. Strides count elements.
/// `input` and `output` may be the same memory. Callbacks run on several threads at once.
struct Run {
  /// Null for a raw load.
  const void* input;
  Index input_stride;
  /// Null for a raw store.
  void* output;
  Index output_stride;
  Index count;
  /// The global index of the first element, which grows by one along `axis`.
  const Index* index;
  int dimensions;
  int axis;
  /// The global batch index; 0 where the callback sees all fields.
  Index batch;
  /// The caller's array (with separate arrays, this batch entry's) and the first element's offset
  /// in it. Null and 0 in the middle of a convolution.
  void* buffer;
  Index offset;
  Index offset_stride;
  /// From one field to the next, where the callback sees all fields.
  Index input_field_stride;
  Index output_field_stride;
  void* user_data;
};

/// The user's own code. It may hold both forms, and then works on both devices.
struct Callback {
  std::function<void(const Run&)> cpu{};
  /// CUDA source, and the name of the device function in it.
  std::string cuda_source{};
  std::string cuda_name{};
  /// What it takes and gives; by default the type that reaches it. On load, `input` of the first
  /// operation is the type of the caller's array; on store, `output` of the last.
  std::optional<Element> input{};
  std::optional<Element> output{};
  /// It reads or writes the caller's array itself, as the first load or the last store.
  bool raw = false;
  /// Shared memory for a raw CUDA callback, per block.
  std::size_t shared_bytes = 0;
  /// In the middle of a convolution: the fields that it takes and gives at a point. With 0 it
  /// sees each batch entry alone.
  int input_fields = 0;
  int output_fields = 0;
  /// In the middle of a CPU convolution: every run is a whole line along this axis.
  std::optional<int> line_axis{};
  /// Device memory on a GPU. A call's own `user_data` takes its place.
  void* user_data = nullptr;
};

/// First on load: the caller's array holds `from`, and each component has `offset` subtracted.
struct Convert {
  ElementType from;
  double offset = 0;
};

struct Scale {
  double factor;
};

/// By an array on the plan's device, read at every call, of the transform's precision. Its first
/// element belongs to the lower corner of this rank's box. Without `strides` it has those of the
/// caller's array on that side. All batch entries share it unless `batch_stride` is given.
struct Multiply {
  const void* factors;
  ElementType type;
  Indices strides{};
  Index batch_stride = 0;
};

/// By one factor per global index of `axis`. Factors for real data have no imaginary part.
struct MultiplyAxis {
  int axis;
  std::vector<std::complex<double>> factors;
};

/// On the physical side: modulates every `fft` axis so that the spectrum has frequency 0 at index
/// n/2, as after NumPy's `fftshift`. On a backward store it undoes that.
struct Centre {};

struct SquaredMagnitude {};

/// Last on store: adds each `group` consecutive batch entries into one, in a fixed order.
struct SumBatch {
  Index group;
  /// Add to what the output holds.
  bool accumulate = false;
};

/// A name in a formula, for a number or an array. `PlanBase::set` changes it between calls.
struct Variable {
  Variable() = default;
  Variable(std::string label, double number) : name(std::move(label)), value(number) {}
  Variable(std::string label, std::complex<double> number)
      : name(std::move(label)), type(ElementType::complex128), value(number) {}
  /// `values` may be null until the first call.
  template <class T>
  Variable(std::string label, const T* values, const Indices& steps = {}, Index batch_step = 0)
      : name(std::move(label)),
        type(element_type_of<T>),
        array(true),
        data(values),
        strides(steps),
        batch_stride(batch_step) {}

  std::string name{};
  /// Real or complex, in either precision.
  ElementType type = ElementType::float64;
  std::complex<double> value{};
  /// An array is read at every call, and lies as that of `Multiply` does.
  bool array = false;
  const void* data = nullptr;
  Indices strides{};
  Index batch_stride = 0;
};

/// An expression in Python's syntax, such as "v * exp(-a * k0**2)". See docs/formulas.md.
struct Formula {
  std::string text;
  std::vector<Variable> variables{};
  /// Axes are named from the last to the first, and axes, indices and fields count from 1.
  bool fortran_numbering = false;
};

/// In the middle of a convolution: replaces each line v along `axis` by the solution x of
///   lower[j] x[j-1] + (diagonal[j] + shift) x[j] + upper[j] x[j+1] = v[j].
/// It does not pivot. Where a system is singular, its last unknown is set to 0.
struct Tridiagonal {
  int axis;
  /// One value for each global index of the axis. `lower.front()` and `upper.back()` are ignored.
  std::vector<double> lower;
  std::vector<double> diagonal;
  std::vector<double> upper;
  /// A real value for each line, such as "-(k0**2 + k1**2)".
  Formula shift{"0"};
};

using Operation = std::variant<Callback, Convert, Scale, Multiply, MultiplyAxis, Centre,
                               SquaredMagnitude, SumBatch, Formula, Tridiagonal>;

/// What one direction does, in order, to each element of its first load and its last store.
struct Operations {
  std::vector<Operation> load{};
  std::vector<Operation> store{};
};

/// The bins of a `PowerSpectrum`. A mode has the wavenumber 2π/L times its periods along each
/// transformed axis, and |k| is the length of that vector.
struct Shells {
  static constexpr Index most_sums = Index{1} << 18;
  static constexpr Index most_cross_fields = 8;

  /// Ascending values of |k|. As in NumPy's `histogram`, a shell holds its lower edge, and the last
  /// one its upper edge too. By default all modes count, in shells around 0, 1, 2, ... times 2π/L
  /// of the shortest side.
  std::vector<double> edges{};
  /// L: one value for all axes, or one for each. The default is 2π.
  std::vector<double> lengths{};
  /// Sums Re(a × conj(b)) for every two batch entries, and not only |a|² for each.
  bool cross = false;
};

}  // namespace weft::inline WEFT_ABI
