#pragma once

#include <string>
#include <vector>

#include "weft/indices.hpp"

namespace weft::detail {

/// An order of visiting a box.
struct Walk {
  /// Its type in kernels/walk.cuh.
  std::string type;
  /// The numbers that it uses, which exceed the sites where a patch overhangs the box.
  Index count = 1;
};

/// One digit of a walk's number. See kernels/walk.cuh.
struct Digit {
  int axis = 0;
  Index extent = 1;
  Index weight = 1;
  Index limit = 0;
  Index step = 0;
};

/// The fastest digit comes first.
Walk walk_of(const std::vector<Digit>& digits);

/// A rectangle of sites that consecutive numbers cover.
struct Patch {
  int first_axis = 0;
  Index first_extent = 1;
  int second_axis = 0;
  Index second_extent = 1;
};

/// Visits patch after patch, along `axes` from the fastest to the slowest.
Walk make_walk(const Indices& extents, const std::vector<int>& axes, const Patch& patch = {});

/// The first of `axes` whose extent exceeds 1, or else the first.
int fastest_axis(const std::vector<int>& axes, const Indices& extents);

}  // namespace weft::detail
