#pragma once

#include <optional>
#include <span>

#include "program/stage.hpp"

namespace weft::detail {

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
