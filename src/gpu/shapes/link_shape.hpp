#pragma once

#include <array>
#include <optional>

#include "gpu/shapes/tile_shape.hpp"

namespace weft::detail {

/// The parameters of kernels/linked_kernel.cuh. Each array has a value for each of the two tiles.
struct LinkShape : TilePair {
  Index groups = 0;
  std::array<Index, 2> blocks_per_group{};
  /// In a slot of the ring: from point to point and, in a folded tile, from subline to subline.
  std::array<Index, 2> point_steps{};
  std::array<Index, 2> subline_steps{};
  Index slot_values = 0;
  Index slots = 0;
  /// The tiles of the first section that start before any of the second.
  Index lead = 0;
  Index group_bytes = 0;
  /// The groups wait in the destination, and there is no ring.
  bool in_place = false;
  /// Its runs are short and start within a cache line, so that two kernels are faster.
  bool splits_sectors = false;

  Element element() const { return sections[1].source.element; }
  Index ring_bytes() const {
    return in_place ? 0 : slots * slot_values * static_cast<Index>(element().bytes);
  }
};

/// For two sections as `Groups` takes them. An end between them that lies in the scratch only gives
/// the order of the ring. Nothing if they cannot share a launch.
std::optional<LinkShape> choose_link(const Section& first, const Section& second,
                                     const GpuProperties& gpu, int variant);

/// Whether an array of `bytes` is too large to wait in the L2 cache whole, and a group is not.
bool pays_to_link(Index bytes, Index group_bytes, std::size_t l2_bytes);

}  // namespace weft::detail
