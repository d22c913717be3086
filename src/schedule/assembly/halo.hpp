#pragma once

#include <vector>

#include "geometry/neighbour.hpp"
#include "program/program.hpp"
#include "schedule/platform.hpp"

namespace weft::detail {

/// One rank's array with ghost cells. Boxes are in the caller's indices.
struct HaloGeometry {
  Box whole;
  Box interior;
  /// One for each axis.
  Indices widths;
  Indices periodic_axes;

  /// The boxes inside `whole` that this rank's points and ghost cells stand for.
  std::vector<Box> footprint() const;
};

/// The fill and the sum. `array` is the grown box. The targets in `neighbours` have ghost cells
/// for this rank's points, the sources own the points of its ghost cells, and both come with their
/// interiors. `order` is that of data in transit.
std::vector<Program> halo_programs(const HaloGeometry& geometry, const Side& array,
                                   const Neighbours& neighbours, const Indices& order,
                                   const Platform& platform);

}  // namespace weft::detail
