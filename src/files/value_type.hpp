#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "weft/element.hpp"
#include "weft/indices.hpp"

namespace weft::detail {

/// The type of a file's values.
struct ValueType {
  /// NumPy's letter: 'b', 'i', 'u', 'f' or 'c'.
  char family = 'f';
  int bytes = 8;
  /// In the other byte order than this machine's.
  bool swapped = false;

  /// From a header's `descr`, such as "<f8". Refuses what is not a number that Weft can hold.
  static ValueType parse(std::string_view descr);
  /// Refuses a type that NumPy does not have.
  static ValueType of(ElementType type);

  std::string descr() const;
  /// Whether elements of that type have the same bytes.
  bool is(ElementType type) const;
  bool is_complex() const { return family == 'c'; }
  /// Whether NumPy transforms it in single precision.
  bool is_single() const { return family == 'f' ? bytes <= 4 : is_complex() && bytes == 8; }

  /// Turns `count` adjacent values of a file into elements that lie `stride` apart.
  using Converter = void (*)(const std::byte* from, bool swapped, Index count, void* to,
                             Index stride);
  /// Null unless `target` is the same type, or is real or complex and can hold the values.
  Converter converter(ElementType target) const;
};

}  // namespace weft::detail
