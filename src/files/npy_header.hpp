#pragma once

#include <string>
#include <string_view>

#include "files/value_type.hpp"
#include "weft/layout.hpp"

namespace weft::detail {

/// How an array lies in a file. Those of other formats are described in the same terms.
struct NpyHeader {
  /// The most that a header takes, with the magic string, version and length before it.
  static constexpr Index most_bytes = 12 + 64 * 1024;

  ValueType type;
  Indices shape;
  bool fortran_order = false;
  /// Where the values start.
  Index offset = 0;

  /// From the first `most_bytes` of a file of `file_bytes`. A refusal reads on from the file's
  /// name: "is truncated: ...".
  static NpyHeader parse(std::string_view start, Index file_bytes);
  /// Of the file that `numpy.save` would write.
  static NpyHeader of(const Indices& shape, ElementType type);

  /// Refuses, as `parse` does, an array that is empty or does not fit in `bytes`.
  void check_size(Index bytes) const;
  /// The `offset` bytes before the values.
  std::string text() const;
  /// The axes from slowest to fastest.
  Indices order() const;
  Index file_bytes() const { return offset + shape.product() * type.bytes; }
};

}  // namespace weft::detail
