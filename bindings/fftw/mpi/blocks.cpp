#include "mpi/blocks.hpp"

#include <fftw3-mpi.h>

#include <algorithm>
#include <cmath>

#include "weft/layout.hpp"

namespace weft::fftw {
namespace {

constexpr unsigned scrambled = FFTW_MPI_SCRAMBLED_IN | FFTW_MPI_SCRAMBLED_OUT;

Index ceil_div(Index value, Index divisor) { return value / divisor + (value % divisor != 0); }

/// The indices that a rank gets by default.
Index default_count(Index n, int ranks, int rank) {
  return split_box({n}, {ranks}, rank, SplitRule::fftw).extent(0);
}

/// The rows of the matrix that FFTW sees in a line. A prime has one, or one column.
Index rows_of_line(Index n, int ranks) {
  if (n % ranks == 0 && n / ranks >= ranks) return ranks;
  auto root = static_cast<Index>(std::sqrt(static_cast<long double>(n)));
  if (n % root == 0) return n / root;
  while (n % root != 0) --root;
  return root;
}

bool is_indivisible(Index n, int ranks) {
  const Index rows = rows_of_line(n, ranks);
  return rows == 1 || rows == n;
}

bool shares_out_lines(Index howmany, unsigned flags, int ranks) {
  return howmany >= ranks && (flags & scrambled) == 0;
}

/// The tuples that hold a rank's default share of `lines` lines of `n` numbers each.
Index room_for_lines(const Group& group, Index n, Index lines, Index howmany) {
  return ceil_div(product(default_count(lines, group.ranks, group.rank), n), howmany);
}

void check_sizes(const std::vector<Index>& shape, Index howmany) {
  if (shape.empty()) refuse("a distributed array needs at least one dimension");
  for (const Index n : shape) check_length(n, Kind::fft);
  check_length(howmany, Kind::none);
}

}  // namespace

Group::Group(MPI_Comm communicator) : comm(communicator) {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (started == 0 || ended != 0) refuse("MPI is not initialised, or has been finalised");
  if (comm == MPI_COMM_NULL) refuse("the communicator is MPI_COMM_NULL");
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
}

Range range_of(Index n, Index block, int rank) {
  if (rank >= ceil_div(n, block)) return {};
  return {rank * block, std::min(block, n - rank * block)};
}

Index resolve_block(Index n, Index block, int ranks) {
  const Index least = default_count(n, ranks, 0);
  if (block == FFTW_MPI_DEFAULT_BLOCK) return least;
  if (block < least) {
    refuse(std::to_string(ranks) + " blocks of " + std::to_string(block) + " do not cover " +
           std::to_string(n) + " points");
  }
  return block;
}

Index plain_line_block(Index n, Index block, int ranks) {
  if (block == FFTW_MPI_DEFAULT_BLOCK && is_indivisible(n, ranks)) return n;
  return resolve_block(n, block, ranks);
}

LineBlocks line_blocks(Index n, Index howmany, int sign, unsigned flags, int ranks) {
  if (is_indivisible(n, ranks) || shares_out_lines(howmany, flags, ranks)) {
    const Index block = plain_line_block(n, FFTW_MPI_DEFAULT_BLOCK, ranks);
    return {block, block};
  }
  // The input is split by the rows of the matrix and the output by its columns, or the reverse.
  const Index rows = rows_of_line(n, ranks);
  Index in = ceil_div(rows, ranks) * (n / rows);
  Index out = ceil_div(n / rows, ranks) * rows;
  if (sign == FFTW_BACKWARD) std::swap(in, out);
  const bool scrambled_in = (flags & FFTW_MPI_SCRAMBLED_IN) != 0;
  const bool scrambled_out = (flags & FFTW_MPI_SCRAMBLED_OUT) != 0;
  return {scrambled_in ? out : in, scrambled_out ? in : out,
          std::max(scrambled_out ? 0 : in, scrambled_in ? 0 : out)};
}

LocalSize local_size_of_line(const Group& group, Index n, Index howmany, int sign, unsigned flags) {
  check_sizes({n}, howmany);
  const LineBlocks blocks = line_blocks(n, howmany, sign, flags, group.ranks);
  LocalSize size{0, range_of(n, blocks.in, group.rank), range_of(n, blocks.out, group.rank)};
  Index tuples = std::max<Index>({1, size.in.count, size.out.count, blocks.between});
  if (shares_out_lines(howmany, flags, group.ranks)) {
    tuples = std::max(tuples, room_for_lines(group, n, howmany, howmany));
  }
  size.elements = product(tuples, howmany);
  return size;
}

LocalSize local_size(const Group& group, const std::vector<Index>& shape, Index howmany,
                     Index block0, Index block1, bool transposed) {
  check_sizes(shape, howmany);
  const Index n0 = shape[0];
  const Index tuple = std::max<Index>(howmany, 1);
  if (shape.size() == 1) {
    const Range range = range_of(n0, plain_line_block(n0, block0, group.ranks), group.rank);
    const Index tuples = std::max<Index>({1, range.count, room_for_lines(group, n0, tuple, tuple)});
    return {product(tuples, howmany), range, range};
  }
  const Index n1 = shape[1];
  Index rest = 1;
  for (std::size_t axis = 2; axis < shape.size(); ++axis) rest = product(rest, shape[axis]);
  product(product(n0, n1), product(rest, tuple));
  block0 = resolve_block(n0, block0, group.ranks);
  block1 = resolve_block(n1, transposed ? block1 : FFTW_MPI_DEFAULT_BLOCK, group.ranks);
  LocalSize size{0, range_of(n0, block0, group.rank), range_of(n1, block1, group.rank)};
  Index tuples = std::max<Index>(1, size.in.count * n1 * rest);
  if (transposed || block0 < n0) tuples = std::max(tuples, size.out.count * n0 * rest);
  if (block0 < n0 && (!transposed || block1 < n1)) {
    tuples = std::max({tuples, room_for_lines(group, n0, n1 * rest * tuple, tuple),
                       room_for_lines(group, n1, n0 * rest * tuple, tuple)});
  }
  size.elements = tuples * howmany;
  return size;
}

}  // namespace weft::fftw
