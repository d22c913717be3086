#pragma once

#include <string>

#include "geometry/neighbour.hpp"
#include "schedule/program.hpp"
#include "schedule/route.hpp"

namespace weft::detail {

/// One direction of a redistribution, as one rank sees it.
struct Relocation {
  std::string name;
  const Side& source;
  const Side& target;
  /// In the caller's indices.
  Neighbours neighbours;
  /// The internal axes of data in transit, from slowest to fastest. It is the same on all ranks.
  Indices order;
  bool in_place = false;
};

Program redistribution_program(const Relocation& relocation, const Route& route);

}  // namespace weft::detail
