#pragma once

#include "gpu/codegen/kernel_spec.hpp"
#include "gpu/shapes/cluster_shape.hpp"
#include "gpu/shapes/link_shape.hpp"

// The kernels that sections are run with. Making their specs needs no GPU.

namespace weft::detail {

/// The whole of a section with one transform or a convolution.
KernelSpec tile_kernel(const Section& section, const TileShape& shape);
/// The same before it is finished. It has defined the tile as `only::Shape`.
KernelBuilder builder_of_tile(const Section& section, const TileShape& shape);

/// Two sections that meet in the L2 cache, in a `ring` of the scratch.
KernelSpec linked_kernel(const LinkShape& link, const End& ring);

/// Two sections with one transform each, plane by plane in a cluster.
KernelSpec cluster_kernel(const ClusterShape& cluster);

/// The whole of a section without transforms.
KernelSpec points_kernel(const Section& section);

/// What comes before and after the complex FFT of a section's one transform, which a library does
/// on `lines`.
KernelSpec enter_kernel(const Section& section, const End& lines);
KernelSpec leave_kernel(const Section& section, const End& lines);

/// Removes from a half spectrum what a Hermitian one cannot hold, ahead of these transforms.
KernelSpec hermitian_kernel(const End& spectrum, std::span<const Transform> transforms);

}  // namespace weft::detail
