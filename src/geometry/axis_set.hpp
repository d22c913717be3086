#pragma once

#include <bitset>

#include "weft/indices.hpp"

namespace weft::detail {

using AxisSet = std::bitset<Indices::capacity>;

inline AxisSet set_of(const Indices& axes) {
  AxisSet set;
  for (const Index axis : axes) set.set(axis);
  return set;
}

}  // namespace weft::detail
