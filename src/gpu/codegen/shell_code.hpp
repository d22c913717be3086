#pragma once

#include <optional>

#include "gpu/codegen/kernel_spec.hpp"
#include "gpu/shapes/tile_shape.hpp"

// The kernels of kernels/shells.cuh. The first sums into `partials`, which has one axis of more
// than one element, the last. The second adds those to the call's output.

namespace weft::detail {

/// How the sums of a `SumShells` are shared among blocks.
struct ShellShape {
  Index shells = 0;
  Index rows = 1;
  Index width = shells;
  Index windows = 1;
  Index blocks = 1;

  Index partial_sums() const { return rows * windows * width * blocks; }
};

/// Sums inside the kernel of a transform.
struct ShellTile {
  TileShape tile;
  ShellShape sums;
};

/// For a section with one transform, whose operations leave powers. Nothing if it has no tile, or
/// if its partial sums would be nearly as many as the powers.
std::optional<ShellTile> choose_shell_tile(const SumShells& sum, const Section& section,
                                           const GpuProperties& gpu, int variant);
KernelSpec shell_tile_kernel(const SumShells& sum, const Section& section, const ShellTile& shape,
                             const End& partials);

/// For an array of `elements`, which are powers unless they are fields.
ShellShape shell_shape(const SumShells& sum, const Box& box);
KernelSpec shell_kernel(const SumShells& sum, const End& elements, const End& partials);

KernelSpec shell_total_kernel(const ShellShape& shape, const Box& box, const End& partials);

}  // namespace weft::detail
