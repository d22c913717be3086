#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "weft/export.hpp"

namespace weft::inline WEFT_ABI {

/// Transforms compute in the first four. The narrow ones are for `ops::convert`, and `opaque`
/// is any other type, known by its size alone.
enum class ElementType {
  float32,
  float64,
  complex64,
  complex128,
  int8,
  uint8,
  int16,
  float16,
  complex_int8,
  complex_uint8,
  complex_int16,
  complex_float16,
  int32,
  int64,
  opaque,
};

/// The bits of an IEEE 754 binary16 number.
struct Half {
  std::uint16_t bits;
};

/// A complex sample of a type that `std::complex` does not take.
template <class T>
struct Pair {
  T real;
  T imag;
};

/// 0 for `opaque`.
WEFT_API std::size_t size_of(ElementType type);
WEFT_API bool is_complex(ElementType type);
/// The type of one component.
WEFT_API ElementType real_type(ElementType type);
/// The complex type with this component, or `opaque` if there is none.
WEFT_API ElementType complex_type(ElementType type);

template <class T>
inline constexpr ElementType element_type_of = ElementType::opaque;
template <class T>
inline constexpr ElementType element_type_of<const T> = element_type_of<T>;

#define WEFT_ELEMENT_TYPE(T, name) \
  template <>                      \
  inline constexpr ElementType element_type_of<T> = ElementType::name
WEFT_ELEMENT_TYPE(float, float32);
WEFT_ELEMENT_TYPE(double, float64);
WEFT_ELEMENT_TYPE(std::complex<float>, complex64);
WEFT_ELEMENT_TYPE(std::complex<double>, complex128);
WEFT_ELEMENT_TYPE(std::int8_t, int8);
WEFT_ELEMENT_TYPE(std::uint8_t, uint8);
WEFT_ELEMENT_TYPE(std::int16_t, int16);
WEFT_ELEMENT_TYPE(Half, float16);
WEFT_ELEMENT_TYPE(Pair<std::int8_t>, complex_int8);
WEFT_ELEMENT_TYPE(Pair<std::uint8_t>, complex_uint8);
WEFT_ELEMENT_TYPE(Pair<std::int16_t>, complex_int16);
WEFT_ELEMENT_TYPE(Pair<Half>, complex_float16);
WEFT_ELEMENT_TYPE(std::int32_t, int32);
WEFT_ELEMENT_TYPE(std::int64_t, int64);
#undef WEFT_ELEMENT_TYPE

/// A type and its size, which together also describe a caller's own struct.
struct Element {
  ElementType type = ElementType::opaque;
  std::size_t bytes = 0;

  Element() = default;
  Element(ElementType known) : type(known), bytes(size_of(known)) {}
  Element(ElementType any, std::size_t size) : type(any), bytes(size) {}

  template <class T>
  static Element of() {
    static_assert(std::is_trivially_copyable_v<T>, "Weft moves elements as bytes");
    return {element_type_of<T>, sizeof(T)};
  }

  friend bool operator==(const Element&, const Element&) = default;
};

}  // namespace weft::inline WEFT_ABI
