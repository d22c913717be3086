#pragma once

#include <complex>
#include <functional>
#include <optional>
#include <string>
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

using Operation = std::variant<Callback, Convert, Scale, Multiply, MultiplyAxis, Centre,
                               SquaredMagnitude, SumBatch>;

/// What one direction does, in order, to each element of its first load and its last store.
struct Operations {
  std::vector<Operation> load{};
  std::vector<Operation> store{};
};

}  // namespace weft::inline WEFT_ABI
