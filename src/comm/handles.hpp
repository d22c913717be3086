#pragma once

#include <mpi.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

namespace weft::detail {

/// MPI objects that are freed together. Dropping them makes no MPI call, so it is safe on any
/// thread and after `MPI_Finalize`: they wait for `free_dropped_handles`, or for `MPI_Finalize`,
/// which also frees those that are still held.
struct Handles {
  std::vector<MPI_Request> requests;
  std::vector<MPI_Datatype> types;
  MPI_Comm comm = MPI_COMM_NULL;
  /// The memory of requests that were left to complete by themselves. Only `MPI_Finalize` waits for
  /// those.
  std::vector<std::byte> buffer;
};

/// MPI must be running.
std::shared_ptr<Handles> make_handles();

/// Called where the caller has entered a collective call anyway.
void free_dropped_handles();

/// Runs `work` at the start of `MPI_Finalize`, before any handle is freed.
void at_finalize(std::function<void()> work);

/// Whether `MPI_Finalize` has taken the handles. It makes no MPI call.
bool handles_are_gone();

}  // namespace weft::detail
