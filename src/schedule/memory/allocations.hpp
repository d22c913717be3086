#pragma once

#include <span>

#include "weft/indices.hpp"

namespace weft::detail {

/// A range of the workspace that is in use from time `first` to time `last`, both included.
struct Allocation {
  Index bytes = 0;
  int first = 0;
  int last = 0;
  Index offset = 0;
};

/// Sets offsets, multiples of 256, so that allocations in use together lie apart. Returns the
/// total.
Index place_allocations(std::span<Allocation> allocations);

}  // namespace weft::detail
