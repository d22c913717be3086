#pragma once

#include <cstddef>

#include "weft/element.hpp"
#include "weft/indices.hpp"

namespace weft::detail::cpu {

/// One loop of a copy. Strides count bytes.
struct CopyLoop {
  Index count = 1;
  Index from_stride = 0;
  Index to_stride = 0;
};

/// Two nested loops over elements of any alignment.
struct Plane {
  const std::byte* from;
  std::byte* to;
  Index element_bytes;
  CopyLoop inner;
  CopyLoop outer{};
};

using PlaneCopy = void (*)(const Plane& plane);

/// Copies elements of any type, or adds real, complex or integer ones.
PlaneCopy plane_copy(Element element, bool add);

}  // namespace weft::detail::cpu
