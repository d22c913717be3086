#pragma once

#include "operations.cuh"

// What the generated code of a formula calls.

namespace weft::device {

/// The word `first` points to the array, and those after it hold its strides.
template <class Stored, int parts, int first>
__forceinline__ Stored array_part(const Arguments& arguments, const Site& site, int part) {
  Index offset = 0;
#pragma unroll
  for (int axis = 0; axis < dimensions; ++axis) {
    offset += site.at[axis] * arguments.integer(first + 1 + axis);
  }
  return arguments.pointer<Stored>(first)[offset * parts + part];
}

/// The last entry that is at most `value`, or 0.
template <int size>
__forceinline__ int search(const double* table, double value) {
  int found = 0;
  for (int range = size; range > 1; range -= range / 2) {
    if (value >= fetch(table + found + range / 2)) found += range / 2;
  }
  return found;
}

}  // namespace weft::device
