#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "cpu/memory/lookahead.hpp"
#include "weft/element.hpp"
#include "weft/indices.hpp"

// The SIMD kernels, and the plain data that drives them.
//
// A *group* holds one line per SIMD lane. It is an array of *cells*, each one vector with the same
// real of every line; a complex number is two neighbouring cells. So butterflies need no shuffles.
// All strides and offsets here count bytes.

namespace weft::detail::cpu {

inline constexpr int max_radix = 13;
inline constexpr int max_lanes = 16;

/// The offset of a cell in its group.
using Cell = std::int32_t;

/// The line in a lane of complex data. This order is the cheapest to split into parts, since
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
  /// `radix - 1` complex factors for each butterfly of a block.
  const void* twiddles;
};

/// Complex elements of neighbouring lines, side by side in memory, for each leg of each butterfly.
struct Rows {
  const Address* rows = nullptr;
  /// Added to each row for the first group, and for the last.
  Index offset = 0;
  Index last_offset = 0;
  Index group_stride = 0;

  Index offset_of(Index group) const {
    return std::min(offset + group * group_stride, last_offset);
  }
};

/// The same stretch of each line of a tile, in memory.
struct Strip {
  std::byte* data;
  Index count;
  Index element_stride;
  Index line_stride;
  int components;
  /// One for each real of the stretch.
  const Cell* cells;
  /// Whether lanes are in the order of `line_of_lane`, as complex data needs.
  bool paired;
};

/// The last step of an FFT whose line was dealt out to the lanes of a group, element j to lane
/// j % lanes: twiddles, and one butterfly across the lanes.
struct LaneJoin {
  /// The results of the FFT within the lanes, and a complex number of twiddles for each.
  const Cell* cells;
  const void* twiddles;
  Index count;
  bool inverse;
};

/// A complex number of a group, and the two that multiply it.
struct TwiddledResult {
  Cell value;
  Cell coarse;
  Cell fine;
};

struct CellPair {
  Cell first;
  Cell second;
};

/// Work on listed pairs of cells, with a fixed number of constants for each.
using PairKernel = void (*)(const Tile& tile, const CellPair* pairs, Index count,
                            const void* constants);

struct RadixKernels {
  void (*in_place)(const Tile&, const Butterflies&, Lookahead&);
  /// The first level straight from memory, and the last straight to it. Null for rare radices.
  /// The twiddles of the first must hold the scale too, or be null if all those are 1.
  void (*from_rows)(const Tile&, const Butterflies&, Rows, double scale, Lookahead&);
  void (*to_rows)(const Tile&, const Butterflies&, Rows, Lookahead&);
};

struct Kernels {
  const char* target;
  ElementType precision;
  int lanes;
  Index real_bytes;
  /// By radix. Null where there is none.
  std::array<RadixKernels, max_radix + 1> radix;

  void (*gather)(const Tile&, const Strip&, double scale);
  void (*scatter)(const Tile&, const Strip&);

  /// Zeroes the second cell.
  PairKernel zero;
  /// The second cell becomes a constant times the first.
  PairKernel copy;
  /// The second complex number becomes a row-major 2x2 matrix times the first.
  PairKernel mix;
  /// See `Untangle`. The constant is d.
  PairKernel untangle;
  /// Multiplies complex number `cells[2 * (i * fine_count + j)]` of one group by number i of
  /// `coarse` and number j of `fine`, which are laid out like groups.
  void (*twiddle)(std::byte* group, const Cell* cells, Index count, const std::byte* coarse,
                  const std::byte* fine, Index fine_count);
  /// The same in the order of `results`, whose products go to rows instead.
  void (*twiddle_to_rows)(const std::byte* group, std::span<const TwiddledResult> results,
                          const std::byte* factors, const Address* rows, Index offset, Lookahead&);

  /// Writes each group as one line without gaps. Null if vectors are too narrow to gain by it.
  void (*join_lanes)(const Tile&, const LaneJoin&, std::byte* lines, Index line_stride, Lookahead&);

  // These work along arrays of complex elements.

  void (*multiply)(std::byte* to, const std::byte* from, const void* factors, Index count,
                   bool conjugate);
  /// The pairs of an `Untangle` of length `half` from k = `first` on, which is not 0.
  void (*untangle_line)(std::byte* to, const std::byte* from, const void* factors, Index half,
                        Index first, Index count);

  /// `memcpy` past the caches.
  void (*stream_bytes)(std::byte* to, const std::byte* from, Index bytes);

  int line_in(int lane) const { return line_of_lane(lane, lanes, real_bytes); }
  Index cell_bytes() const { return lanes * real_bytes; }
  /// What one entry of `Fetches` stands for.
  Index fetch_bytes() const { return std::max(2 * cell_bytes(), cache_line); }
};

/// For the best instruction set of this processor.
const Kernels& kernels_for(ElementType precision);

/// Writes all that is left of the backlogs.
void drain(Lookahead& ahead);

}  // namespace weft::detail::cpu
