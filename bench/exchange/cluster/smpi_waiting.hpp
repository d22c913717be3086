#pragma once

#include <mpi.h>

#include <span>

namespace weft::bench {

/// Blocks the simulated rank, and charges it for the requests.
void wait_for(std::span<MPI_Request> requests);

}  // namespace weft::bench
