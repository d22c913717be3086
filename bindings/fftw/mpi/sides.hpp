#pragma once

#include "mpi/distributed_plan.hpp"

namespace weft::fftw {

/// This rank's part of the array that a distributed plan reads or writes: a dense array of tuples.
struct Side {
  bool complex = false;
  /// The axis that the ranks share, 0 or 1. It is the slowest, and the other of the two comes next.
  int axis = 0;
  Index block = 0;
  Range range;
  /// The global extents, and those of the local array, with its padding.
  std::vector<Index> shape;
  std::vector<Index> stored;
  Index howmany = 1;

  /// The elements from one index of `along` to the next.
  Index stride(std::size_t along) const;
  Index bytes(const Request& request) const;
};

struct Sides {
  Side in;
  Side out;
};

/// Refuses a problem that has no layout.
Sides sides_of(const DistributedProblem& problem, const Group& group);

}  // namespace weft::fftw
