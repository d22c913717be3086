#include "mpi/sides.hpp"

#include <fftw3-mpi.h>

#include <algorithm>

namespace weft::fftw {
namespace {

void check(const DistributedProblem& problem) {
  const std::size_t rank = problem.shape.size();
  const unsigned flags = problem.request.flags;
  if (rank == 0) refuse("a distributed array needs at least one dimension");
  check_length(problem.howmany, Kind::none);
  Index reals = 2 * problem.request.real_bytes();
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const Kind kind = problem.kinds[axis];
    check_length(problem.shape[axis], kind == Kind::none ? Kind::fft : kind);
    reals = product(reals, problem.shape[axis]);
  }
  product(reals, problem.howmany);
  if (rank == 1 && (flags & (FFTW_MPI_TRANSPOSED_IN | FFTW_MPI_TRANSPOSED_OUT)) != 0) {
    refuse("an array of one dimension cannot be transposed");
  }
  if (rank > 1 && (flags & (FFTW_MPI_SCRAMBLED_IN | FFTW_MPI_SCRAMBLED_OUT)) != 0) {
    refuse("only an array of one dimension can be scrambled");
  }
  const Family family = problem.request.family;
  if ((family == Family::r2c && (flags & FFTW_MPI_TRANSPOSED_IN) != 0) ||
      (family == Family::c2r && (flags & FFTW_MPI_TRANSPOSED_OUT) != 0)) {
    refuse("only the complex side of a real transform can be transposed");
  }
}

/// For a problem of one dimension, of which `n` is the extent that `local_size` is given.
LineBlocks blocks_of_line(const DistributedProblem& problem, Index n, int ranks) {
  const Request& request = problem.request;
  const bool given = problem.in_block != 0 || problem.out_block != 0;
  const bool whole = problem.in_block >= n && problem.out_block >= n;
  // As in FFTW, a complex line takes block sizes only where `local_size_many` describes it.
  if (request.family == Family::r2r || whole || (given && problem.howmany >= ranks)) {
    return {plain_line_block(n, problem.in_block, ranks),
            plain_line_block(n, problem.out_block, ranks)};
  }
  const int sign = request.family == Family::c2r ? FFTW_BACKWARD : request.sign;
  return line_blocks(n, problem.howmany, sign, request.flags, ranks);
}

}  // namespace

Index Side::stride(std::size_t along) const {
  Index elements = howmany;
  for (std::size_t other = std::max<std::size_t>(along + 1, 2); other < stored.size(); ++other) {
    elements *= stored[other];
  }
  const bool slowest = stored.size() > 1 && along == static_cast<std::size_t>(axis);
  return slowest ? elements * stored[1 - axis] : elements;
}

Index Side::bytes(const Request& request) const {
  return stored[axis] * stride(axis) * (complex ? 2 : 1) * request.real_bytes();
}

Sides sides_of(const DistributedProblem& problem, const Group& group) {
  check(problem);
  const Request& request = problem.request;
  const bool halved = problem.kinds.back() == Kind::rfft;
  const Index modes = halved ? problem.shape.back() / 2 + 1 : problem.shape.back();
  const bool line = problem.shape.size() == 1;
  const LineBlocks blocks = line ? blocks_of_line(problem, modes, group.ranks)
                                 : LineBlocks{problem.in_block, problem.out_block};
  const auto side = [&](bool complex, bool transposed, Index block) {
    Side made{.complex = complex, .axis = transposed ? 1 : 0, .howmany = problem.howmany};
    made.shape = made.stored = problem.shape;
    // The real side is padded to the size of the complex one, in place or not.
    const Index width = halved && !complex ? 2 : 1;
    made.stored.back() = width * modes;
    if (complex) made.shape.back() = modes;
    const Index n = made.shape[made.axis];
    made.block = line ? product(width, block) : resolve_block(n, block, group.ranks);
    made.range = range_of(n, made.block, group.rank);
    made.stored[made.axis] = made.range.count;
    return made;
  };
  // A transpose gives the transposed distribution, and its flags only change the order in memory.
  const bool transposes = problem.kinds.front() == Kind::none;
  const auto has = [&](unsigned flag) { return (request.flags & flag) != 0; };
  return {side(request.reads_complex(), !transposes && has(FFTW_MPI_TRANSPOSED_IN), blocks.in),
          side(request.writes_complex(), transposes || has(FFTW_MPI_TRANSPOSED_OUT), blocks.out)};
}

}  // namespace weft::fftw
