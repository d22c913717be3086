#pragma once

#include "gpu/blueprint.hpp"
#include "gpu/cluster_shape.hpp"
#include "gpu/plane_shape.hpp"

// The kernels that sections are run with. Making their blueprints needs no GPU.

namespace weft::detail {

/// The whole of a section with one transform or a convolution.
Blueprint tile_blueprint(const Section& section, const TileShape& shape);

/// Two sections with one transform each, plane by plane: through the L2 cache, or in a cluster.
Blueprint plane_blueprint(const PlaneShape& planes);
Blueprint cluster_blueprint(const ClusterShape& cluster);

/// The whole of a section without transforms.
Blueprint points_blueprint(const Section& section);

/// What comes before and after the complex FFT of a section's one transform, which a library does
/// on `lines`.
Blueprint enter_blueprint(const Section& section, const End& lines);
Blueprint leave_blueprint(const Section& section, const End& lines);

/// Removes from a half spectrum what a Hermitian one cannot hold, ahead of these transforms.
Blueprint hermitian_blueprint(const End& spectrum, std::span<const Transform> transforms);

}  // namespace weft::detail
