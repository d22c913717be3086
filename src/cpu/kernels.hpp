#pragma once

#include <complex>

#include "cpu/codelets.hpp"
#include "cpu/memory/lookahead.hpp"
#include "weft/element.hpp"

// All SIMD kernels, and the plain data that drives those beside the codelets.

namespace weft::detail::cpu {

/// The same stretch of each line of a tile, in memory.
struct Strip {
  std::byte* data;
  Index count;
  Index element_stride;
  Index line_stride;
  int components;
  /// One for each real of the stretch.
  const Cell* cells;
  /// How far ahead to prefetch, if not 0. Only lines that lie side by side can stream, as in
  /// `Rows`.
  Index lead_bytes = 0;
  bool stream = false;
};

/// The middle of a line's FFT as a matrix. A group holds transformed columns, which are twiddled
/// and transposed in squares of `lanes` results. The last square may overlap the one before.
struct Squares {
  /// The results of a column, in order.
  const Cell* cells;
  Index count;
  /// Laid out like groups. Result i of square s is multiplied by number s of `coarse` and number i
  /// of `fine`. Without `coarse`, `fine` has a number for each result.
  const std::byte* fine;
  const std::byte* coarse;
};

/// What else is done to the elements of an array when they are multiplied by factors.
struct Product {
  bool conjugate_before = false;
  bool conjugate_after = false;
  /// It is applied between the two.
  std::complex<double> scale = 1;
};

/// Pairs `first` to `first + count` of an `Untangle` of length `half`. `first` is not 0.
struct UntanglePairs {
  Index half;
  Index first;
  Index count;
  /// Laid out like a group, with a lane for each pair. The last number overlaps the one before,
  /// unless there are fewer pairs than lanes.
  const std::byte* fine;
  /// If not null, d is 1/2 plus this times the fine factor. Otherwise that is d.
  const std::complex<double>* coarse;
  /// The lines, from the first on, that prefetch the results of the next.
  Index leading;
};

/// A piece of each of some rows, in a buffer. Unless it starts its row, the piece before it ends in
/// the cache line before `from`. Unless it ends its row, `bytes` is whole cache lines.
struct RowPieces {
  std::byte* to;
  Index to_stride;
  std::byte* from;
  Index from_stride;
  Index count;
  Index bytes;
  bool starts;
  bool ends;
};

inline constexpr int max_odd_radix = 63;

/// Butterflies of any odd radix, which is 2 `pairs` + 1. Leg q of each lies in block q.
struct OddLevel {
  int pairs;
  /// Of butterflies.
  Index count;
  Index block_bytes;
  /// Root (q + 1)(t + 1) of the radix, in row q and column t.
  const void* matrix;
  /// For each butterfly and each block but the first.
  const void* twiddles;
};

/// The first level of a forward FFT of an odd number of reals, or the last of an inverse. Half of
/// what its butterflies give mirrors the rest, so they leave only blocks 0 to `pairs` for complex
/// FFTs. The inverse takes the real part of the sum over those blocks.
struct RealKernels {
  /// In place. Block q holds legs q and radix - q as its real and imaginary parts.
  void (*in_group)(std::byte* group, const OddLevel&, const Cell* cells, Lookahead&);
  /// For whole vectors of butterflies along a line. Twiddles are laid out like a group, and each is
  /// multiplied by its block's `coarse` one.
  void (*in_line)(std::byte* reals, Index leg_bytes, std::byte* blocks, const OddLevel&,
                  const std::complex<double>* coarse);
};

struct CellPair {
  Cell first;
  Cell second;
};

/// Work on listed pairs of cells, with a fixed number of constants for each.
using PairKernel = void (*)(const Tile& tile, const CellPair* pairs, Index count,
                            const void* constants);

struct Kernels {
  const char* target;
  ElementType precision;
  int lanes;
  int registers;
  Index real_bytes;
  CodeletTable radix;
  /// In place, and without twiddles.
  void (*complex_level)(std::byte* group, const OddLevel&, const Cell* cells, Lookahead&);
  /// Forward and inverse.
  std::array<RealKernels, 2> real_level;

  void (*gather)(const Tile&, const Strip&, double scale, Lookahead&);
  void (*scatter)(const Tile&, const Strip&, Lookahead&);

  /// Zeroes the second cell.
  PairKernel zero;
  /// The second cell becomes a constant times the first.
  PairKernel copy;
  /// The second complex number becomes a row-major 2x2 matrix times the first.
  PairKernel mix;
  /// The second complex number becomes a complex constant times the first. Each pair is read before
  /// the one before it is written, so the pairs can follow the cycles of a permutation.
  PairKernel rotate;
  /// Complex numbers a and b become ca + b and a + b, with a real constant c.
  PairKernel add_pair;
  /// See `Untangle`. The constant is d.
  PairKernel untangle;
  /// Multiplies complex number `cells[2 * (i * fine_count + j)]` of one group by number i of
  /// `coarse` and number j of `fine`, which are laid out like groups.
  void (*twiddle)(std::byte* group, const Cell* cells, Index count, const std::byte* coarse,
                  const std::byte* fine, Index fine_count);

  /// Ends the FFT of a matrix with `lanes` columns, and writes each group as one line without gaps.
  /// Null if vectors are too narrow to gain by it.
  void (*finish_lines)(const Tile&, const Squares&, bool inverse, std::byte* lines,
                       Index line_stride, bool stream, Lookahead&);
  /// The same for half as many columns. A group holds two lines, or the tile's last line twice. Its
  /// squares have half the lanes' results. Null unless vectors are widest.
  void (*finish_line_pairs)(const Tile&, const Squares&, bool inverse, std::byte* lines,
                            Index line_stride, Lookahead&);
  /// Square s goes to group s of `to`, and its column i to `cells[i]` there. With `stream` it goes
  /// past the caches, as rows of complex elements.
  void (*transpose)(const std::byte* group, const Squares&, const Tile& to, const Cell* cells,
                    bool stream, Lookahead&);

  // These work along arrays of complex elements.

  void (*multiply)(std::byte* to, const std::byte* from, const void* factors, Index count, Product);
  void (*untangle_lines)(const LineRun&, const UntanglePairs&, Lookahead&);

  /// `memcpy` past the caches.
  void (*stream_bytes)(std::byte* to, const std::byte* from, Index bytes);
  /// The same for all whole cache lines. It keeps the end of each piece for the next.
  void (*stream_rows)(const RowPieces&, Lookahead&);

  int line_in(int lane) const {
    return real_bytes == 4 ? line_of_lane(lane, lanes, 4) : line_of_lane(lane, lanes, 8);
  }
  Index cell_bytes() const { return lanes * real_bytes; }
  /// Of a complex number in a group, and of a group's share of a row.
  Index number_bytes() const { return 2 * cell_bytes(); }
  /// Whether aligned rows of this many complex elements can be streamed a group at a time.
  bool streams_groups(Index count) const {
    return number_bytes() >= cache_line && 2 * count * real_bytes % cache_line == 0;
  }
};

/// For the best instruction set of this processor.
const Kernels& kernels_for(ElementType precision);

/// Writes all that is left of the backlog.
void drain(Lookahead& ahead);

}  // namespace weft::detail::cpu
