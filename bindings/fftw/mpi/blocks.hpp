#pragma once

#include <mpi.h>

#include <vector>

#include "plan.hpp"

// FFTW's distributions. A block size gives each rank that many indices of one axis, until none are
// left.

namespace weft::fftw {

struct Group {
  explicit Group(MPI_Comm communicator);

  MPI_Comm comm;
  int rank = 0;
  int ranks = 1;
};

/// A rank's indices along an axis. An empty range starts at 0.
struct Range {
  Index start = 0;
  Index count = 0;
};

Range range_of(Index n, Index block, int rank);

/// `block` or, for `FFTW_MPI_DEFAULT_BLOCK`, the smallest that covers the axis. Refuses one that
/// leaves a part of the axis to no rank.
Index resolve_block(Index n, Index block, int ranks);

/// The block sizes of the two sides of a complex 1-D transform.
struct LineBlocks {
  Index in = 0;
  Index out = 0;
  /// A block that FFTW's sizes leave room for on every rank, or 0.
  Index between = 0;
};

LineBlocks line_blocks(Index n, Index howmany, int sign, unsigned flags, int ranks);

/// The block size of a line whose `howmany` transforms are shared out, or that is real on both
/// sides.
Index plain_line_block(Index n, Index block, int ranks);

/// What the `local_size` calls return. The sizes are FFTW's, although Weft needs no more room than
/// the larger side takes, so a program allocates and indexes as it does with FFTW.
struct LocalSize {
  Index elements = 0;
  Range in;
  Range out;
};

/// With `transposed`, `out` is the range of axis 1.
LocalSize local_size(const Group& group, const std::vector<Index>& shape, Index howmany,
                     Index block0, Index block1, bool transposed);
LocalSize local_size_of_line(const Group& group, Index n, Index howmany, int sign, unsigned flags);

}  // namespace weft::fftw
