#pragma once

#include <array>
#include <optional>
#include <span>

#include "gpu/tile_shape.hpp"

namespace weft::detail {

/// The parameters of kernels/plane_kernel.cuh.
struct PlaneShape {
  std::array<Section, 2> sections;
  std::array<TileShape, 2> shapes;
  Index count = 0;
  /// The blocks of the first section that start before any of the second.
  Index lead = 0;
  int resident_blocks = 1;
};

/// Whether these transforms of `box` are faster plane by plane than one after the other.
bool gains_by_planes(std::span<const Transform> transforms, const Box& box, Element element,
                     std::size_t l2_bytes);

/// For two sections with one transform each, where the second reads what the first writes.
/// Nothing if they cannot share a launch.
std::optional<PlaneShape> choose_planes(const Section& first, const Section& second,
                                        const GpuProperties& gpu, int variant);

}  // namespace weft::detail
