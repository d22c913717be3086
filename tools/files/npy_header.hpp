#pragma once

#include <string>
#include <string_view>

#include "files/npy_type.hpp"
#include "weft/layout.hpp"

namespace weft::command {

struct NpyHeader {
  /// The most that a header takes, with the magic string, version and length before it.
  static constexpr Index most_bytes = 12 + 64 * 1024;

  NpyType type;
  Indices shape;
  bool fortran_order = false;
  /// Where the values start.
  Index offset = 0;

  /// From the first `most_bytes` of a file of `file_bytes`. A refusal reads on from the file's
  /// name: "is truncated: ...".
  static NpyHeader parse(std::string_view start, Index file_bytes);
  /// Of the file that `numpy.save` would write.
  static NpyHeader of(const Indices& shape, ElementType type);

  /// The `offset` bytes before the values.
  std::string text() const;
  /// The axes from slowest to fastest.
  Indices order() const;
  Index file_bytes() const { return offset + shape.product() * type.bytes; }
};

}  // namespace weft::command
