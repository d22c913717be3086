#pragma once

#include "gpu/shapes/tile_shape.hpp"

// What a tile takes of a multiprocessor.

namespace weft::detail {

/// Whether a line's own threads would touch so little memory at a time that it is better staged.
inline bool has_few_threads(const Factoring& factoring, Index banks) {
  return 2 * factoring.threads < banks;
}

/// Sets the pitch, the places in shared memory and the registers of a shape that has its factoring
/// and its lines. `spare` is that of `TileWishes`.
void find_room(TileShape& shape, const Section& section, Index spare);

/// How many blocks of this size a multiprocessor holds.
int blocks_that_fit(const GpuProperties& gpu, Index threads, Index registers, Index shared_bytes);

/// How well `blocks` tiles of `bytes` fill a multiprocessor. At 1 they take half of its registers,
/// which keeps enough loads under way.
double filling(const GpuProperties& gpu, int blocks, Index bytes);

}  // namespace weft::detail
