#pragma once

#include <set>
#include <utility>

#include "gpu/codegen/kernel_spec.hpp"

// Butterflies as blocks of PTX, which compile in a fraction of the time of unrolled C++.

namespace weft::detail {

struct Butterfly {
  Index radix = 1;
  /// The imaginary parts of its inputs are zero.
  bool real = false;

  bool operator<(Butterfly other) const {
    return std::pair(radix, real) < std::pair(other.radix, other.real);
  }
};

/// The forward transform of the operands %0, %1 and so on, which are the parts of the values, in
/// place.
std::string butterfly_ptx(Butterfly butterfly, ElementType precision);

/// Defines `forward_butterfly` of kernels/passes.cuh for each.
void define_butterflies(KernelBuilder& builder, const std::set<Butterfly>& butterflies);

}  // namespace weft::detail
