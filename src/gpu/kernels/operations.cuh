#pragma once

#include "access.cuh"

// What the generated chains of operations are made of.

using cufftReal = float;
using cufftDoubleReal = double;
using cufftComplex = float2;
using cufftDoubleComplex = double2;

namespace weft::device {

/// The value in the transform's precision, real or complex as it was.
template <class Value>
__forceinline__ auto computable(const Value& value) {
  if constexpr (Traits<Value>::complex) {
    return as<Complex>(value);
  } else {
    return as<Real>(value);
  }
}

__forceinline__ Real subtract(Real value, Real offset) { return value - offset; }
__forceinline__ Complex subtract(Complex value, Real offset) {
  return {value.x - offset, value.y - offset};
}

__forceinline__ Real squared_magnitude(Real value) { return value * value; }
__forceinline__ Real squared_magnitude(Complex value) {
  return value.x * value.x + value.y * value.y;
}

template <bool aligned, class Factor>
__forceinline__ Factor fetch_factor(const Factor* factor) {
  return aligned ? fetch(factor) : read<false>(factor);
}

/// The words from `first` on hold the global indices of the box's lower corner, then its offset.
template <int first, class Strides, Index group>
__forceinline__ Point point_at(const Arguments& arguments, const Site& site) {
  Point point{};
#pragma unroll
  for (int axis = 1; axis < dimensions && axis <= 8; ++axis) {
    point.index[axis - 1] = arguments.integer(first + axis) + site.at[axis];
  }
  point.dimensions = dimensions - 1;
  point.batch = arguments.integer(first) + site.at[0];
  point.offset = arguments.integer(first + dimensions) +
                 offset_of<Strides>(site.with(0, site.at[0] / Coordinate(group)));
  return point;
}

/// An opaque element on its way to or from a callback, which knows its type.
template <int size>
struct Opaque {
  Bundle<unsigned char, size> bytes;

  Opaque() = default;
  template <class T>
  __forceinline__ Opaque(const T& value) : bytes(bit_cast<decltype(bytes)>(value)) {}
  template <class T>
  __forceinline__ operator T() const {
    return bit_cast<T>(bytes);
  }
};

/// The values at one point of consecutive batch entries.
template <class Value, int count>
struct Fields {
  Value values[count];
};

template <class Value, int count, class Operation>
__forceinline__ auto each_field(const Site& site, const Fields<Value, count>& fields,
                                Operation operation) {
  Fields<decltype(operation(site, fields.values[0])), count> results;
#pragma unroll
  for (int field = 0; field < count; ++field) {
    results.values[field] = operation(site.with(0, site.at[0] + field), fields.values[field]);
  }
  return results;
}

/// Calls `callback(in, out)` on arrays of the user's types.
template <class In, class UserIn, class Out, class UserOut, int out_count, class Value, int count,
          class Callback>
__forceinline__ auto over_fields(const Fields<Value, count>& fields, Callback callback) {
  UserIn in[count];
  UserOut out[out_count];
#pragma unroll
  for (int f = 0; f < count; ++f) in[f] = bit_cast<UserIn>(as<In>(fields.values[f]));
  callback(in, out);
  Fields<Out, out_count> results;
#pragma unroll
  for (int f = 0; f < out_count; ++f) results.values[f] = bit_cast<Out>(out[f]);
  return results;
}

}  // namespace weft::device
