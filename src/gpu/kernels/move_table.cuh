#pragma once

// Shared by the host and the move kernel.

namespace weft::device {

/// A thread carries 64 bytes of a tile if it can, so that enough loads are under way.
constexpr int move_threads(long long unit_bytes) {
  return unit_bytes < 4 ? 64 : 16 * int(unit_bytes);
}
/// A tile holds 2 to the power of this many units.
constexpr int move_tile_bits = 10;
constexpr int moves_per_launch = 64;
constexpr int move_axes = 14;

struct MoveAxis {
  long long extent;
  long long from_stride;
  long long to_stride;
};

/// A move in units of one access. A tile spans axis 0, the destination's fastest, and axis 1.
struct MoveRecord {
  /// Counted from the start of its launch.
  unsigned first_block;
  int axis_count;
  /// The logarithm of the tile's extent along axis 0.
  int width_bits;
  /// Axis 1 is the source's fastest.
  int transposes;
  MoveAxis axes[move_axes];
};

}  // namespace weft::device
