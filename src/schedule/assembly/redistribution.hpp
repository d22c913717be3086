#pragma once

#include <string>

#include "geometry/neighbour.hpp"
#include "program/program.hpp"
#include "schedule/platform.hpp"

namespace weft::detail {

/// One direction of a redistribution, as one rank sees it.
struct Relocation {
  std::string name;
  const Side& source;
  const Side& target;
  /// In the caller's indices.
  Neighbours neighbours;
  /// The internal axes of each side, from slowest to fastest, and the most bytes that any rank
  /// hands to others. They are the same on all ranks. Data in transit has the source's order.
  Indices source_order;
  Indices target_order;
  Index most_bytes = 0;
  bool in_place = false;
};

Program redistribution_program(const Relocation& relocation, const Platform& platform);

}  // namespace weft::detail
