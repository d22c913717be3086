#pragma once

#include <optional>

#include "gpu/shapes/tile_shape.hpp"

namespace weft::detail {

/// The parameters of kernels/cluster_kernel.cuh.
struct ClusterShape : TilePair {
  Index size = 1;
  Index held = 0;
  Index line_step = 1;
  Index subline_step = 0;
  Index first_step = 1;
  Index second_step = 1;
  /// Whether it is expected to beat the way through the L2 cache.
  bool fastest = false;
};

/// For two sections as `Groups` takes them. The end between them is not used. Nothing if the GPU
/// has no clusters, or a group does not fit in one.
std::optional<ClusterShape> choose_cluster(const Section& first, const Section& second,
                                           const GpuProperties& gpu);

}  // namespace weft::detail
