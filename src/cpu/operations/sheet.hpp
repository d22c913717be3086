#pragma once

#include "program/runner.hpp"

namespace weft::detail::cpu {

/// Where the elements of a sheet lie. Strides count elements.
struct SheetMemory {
  std::byte* data = nullptr;
  Index column_stride = 0;
  Index row_stride = 0;
  Index field_stride = 0;
  /// Worth prefetching.
  bool far = false;
};

/// A rectangle of a block, for operations that a single run would be too short for.
struct Sheet {
  /// The internal indices of the first element.
  Indices point;
  int column_axis = 0;
  /// -1 if there is only one row.
  int row_axis = -1;
  Index columns = 1;
  Index rows = 1;
  SheetMemory input;
  SheetMemory output;
  const Addresses& addresses;
  /// The bytes that the operation asked for, on a cache line.
  std::byte* work = nullptr;
};

}  // namespace weft::detail::cpu
