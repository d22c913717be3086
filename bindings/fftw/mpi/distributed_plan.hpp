#pragma once

#include <functional>
#include <memory>

#include "mpi/blocks.hpp"

namespace weft::fftw {

/// The arguments of a planner of FFTW-MPI's. A transpose has the kind `none` on both its axes.
struct DistributedProblem {
  Request request;
  std::vector<Index> shape;
  std::vector<Kind> kinds;
  Index howmany = 1;
  Index in_block = 0;
  Index out_block = 0;
};

/// Collective. `read` returns the problem, and may throw on some ranks.
std::unique_ptr<Plan> plan_distributed(MPI_Comm comm, void* in, void* out,
                                       const std::function<DistributedProblem()>& read);

}  // namespace weft::fftw
