#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "weft/indices.hpp"

// The butterflies of each radix, and the plain data that drives them.
//
// A *group* holds one line per SIMD lane. It is an array of *cells*, each one vector with the same
// real of every line; a complex number is two neighbouring cells. So butterflies need no shuffles.
// All strides and offsets here count bytes.

namespace weft::detail::cpu {

inline constexpr Index cache_line = 64;
inline constexpr int max_radix = 32;
/// Larger ones gain nothing with twiddles, and so serve only as the last level.
inline constexpr int max_twiddled_radix = 16;
inline constexpr int max_lanes = 16;

/// An address, or a distance between two. Tables of these serve many tiles, by an added offset.
using Address = std::intptr_t;

inline Address address_of(const std::byte* pointer) { return reinterpret_cast<Address>(pointer); }

struct Lookahead;

/// The offset of a cell in its group.
using Cell = std::int32_t;

/// The line in a lane. This order is the cheapest for splitting complex elements into parts, since
/// nothing then leaves its 128-bit block.
constexpr int line_of_lane(int lane, int lanes, Index real_bytes) {
  const int run = real_bytes == 4 ? 2 : 1;
  return lane / run % 2 * (lanes / 2) + lane / (2 * run) * run + lane % run;
}

/// Groups for `lines` lines. If those fill a group but not the last, that overlaps the one before.
struct Tile {
  std::byte* data;
  Index group_bytes;
  Index groups;
  Index lines;
};

/// Butterflies of one level of an in-place FFT by decimation in frequency.
struct Butterflies {
  Index blocks;
  Index per_block;
  /// The first leg of each butterfly, and the distance to the next leg.
  const Cell* cells;
  Index leg_bytes;
  /// `radix - 1` complex factors for each butterfly of a block, or null if all are 1.
  const void* twiddles;
};

/// Complex elements of neighbouring lines, side by side in memory, for each leg of each butterfly.
struct Rows {
  const Address* rows = nullptr;
  /// Added to each row for the first group, and for the last.
  Index offset = 0;
  Index last_offset = 0;
  Index group_stride = 0;
  /// With each row, prefetch the one `lead_rows` further in the table, `lead_bytes` further on.
  Index lead_bytes = 0;
  Index lead_rows = 0;
  bool prefetch = false;
  /// Write past the caches. All rows then start on a cache line, and there are no gaps.
  bool stream = false;
  /// A group's share of a row is two vectors, each with half of its lines. The second lies this far
  /// from the end of the first, in all groups but the last, and in the last.
  Index gap = 0;
  Index last_gap = 0;
};

/// Evenly spaced lines without gaps, and those of their results.
struct LineRun {
  const std::byte* from;
  std::byte* to;
  Index from_stride;
  Index to_stride;
  Index count;
};

/// Transposes the lines on the way. They fill a group, and the last group may overlap the one
/// before.
using ShortLineKernel = void (*)(const LineRun&, double scale, bool inverse, Lookahead&);

/// The levels of one radix, by where they read and write. Those of radix 1 only copy.
struct Codelets {
  void (*in_tile)(const Tile&, const Butterflies&, Lookahead&);
  /// `scale` multiplies the first leg if there are twiddles, which must hold it too.
  void (*from_rows)(const Tile&, const Butterflies&, const Rows&, double scale, Lookahead&);
  /// Unless it streams, the legs of each butterfly must follow each other in the tile.
  void (*to_rows)(const Tile&, const Butterflies&, const Rows&, Lookahead&);
  /// A whole FFT. It does not stream, and writes each group before it reads the next.
  void (*between_rows)(Index groups, const Rows& from, const Rows& to, Lookahead&);
  /// The same for complex lines, and for real ones of twice the radix. Not every radix has these.
  ShortLineKernel between_lines;
  ShortLineKernel between_real_lines;
};

/// By radix. Null where there are none.
using CodeletTable = std::array<Codelets, max_radix + 1>;

/// For the best instruction set of this processor.
CodeletTable single_codelets();
CodeletTable double_codelets();

}  // namespace weft::detail::cpu
