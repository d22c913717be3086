#pragma once

#include "caching.cuh"
#include "values.cuh"

namespace weft::device {

/// The type in which the intrinsics with a cache policy access this many bytes, if they do.
template <int bytes>
struct Word {
  using Type = void;
  static constexpr bool exists = false;
};
template <class T>
struct WordOf {
  using Type = T;
  static constexpr bool exists = true;
};
template <>
struct Word<4> : WordOf<float> {};
template <>
struct Word<8> : WordOf<float2> {};
template <>
struct Word<16> : WordOf<double2> {};

template <class Value>
using PartsOf =
    Bundle<typename Traits<Value>::Part, sizeof(Value) / sizeof(typename Traits<Value>::Part)>;

/// In one access if `aligned`, and otherwise part by part.
template <bool aligned, Caching caching = Caching::normal, class Value>
__forceinline__ Value read(const Value* from) {
  if constexpr (!aligned) {
    using Part = typename Traits<Value>::Part;
    PartsOf<Value> bundle;
#pragma unroll
    for (unsigned i = 0; i < sizeof(Value) / sizeof(Part); ++i) {
      bundle.parts[i] = read<true, caching>(reinterpret_cast<const Part*>(from) + i);
    }
    return bit_cast<Value>(bundle);
  } else if constexpr (caching == Caching::last_use && Word<sizeof(Value)>::exists) {
    const auto* word = reinterpret_cast<const typename Word<sizeof(Value)>::Type*>(from);
    return bit_cast<Value>(__ldcs(word));
  } else {
    return *from;
  }
}

template <bool aligned, Caching caching = Caching::normal, class Value>
__forceinline__ void write(Value* to, const Value& value) {
  if constexpr (!aligned) {
    using Part = typename Traits<Value>::Part;
    const auto bundle = bit_cast<PartsOf<Value>>(value);
#pragma unroll
    for (unsigned i = 0; i < sizeof(Value) / sizeof(Part); ++i) {
      reinterpret_cast<Part*>(to)[i] = bundle.parts[i];
    }
  } else if constexpr (caching == Caching::last_use && Word<sizeof(Value)>::exists) {
    using Type = typename Word<sizeof(Value)>::Type;
    __stcs(reinterpret_cast<Type*>(to), bit_cast<Type>(value));
  } else {
    *to = value;
  }
}

}  // namespace weft::device
