#pragma once

#include <optional>
#include <span>

#include "gpu/shapes/tile_shape.hpp"
#include "program/stage.hpp"

namespace weft::detail {

/// The parameters of kernels/plane_kernel.cuh.
struct PlaneShape : TilePair {
  Index count = 0;
  /// The blocks of the first section that start before any of the second.
  Index lead = 0;
};

/// For two sections with one transform each, where the second reads what the first writes.
/// Nothing if they cannot share a launch.
std::optional<PlaneShape> choose_planes(const Section& first, const Section& second,
                                        const GpuProperties& gpu, int variant);

/// Line by line through one plane of `section`'s axis and `other_axis`, and then through the next.
/// Each plane takes `numbers` numbers, which may be more than its lines.
Walk walk_by_planes(const Section& section, int other_axis, Index numbers,
                    const std::vector<int>& axes);

/// Where a plane waits between the transforms of the last two axes.
enum class PlaneMethod {
  /// In device memory, between two kernels.
  apart,
  cache,
  cluster,
};

/// What `WEFT_GPU_PLANES` asks for.
std::optional<PlaneMethod> requested_plane_method();

/// Whether these transforms of `box` are to be one stage, which goes plane by plane.
bool goes_by_planes(std::span<const Transform> transforms, const Box& box, Element element,
                    std::size_t l2_bytes);

}  // namespace weft::detail
