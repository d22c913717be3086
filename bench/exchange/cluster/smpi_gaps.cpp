// What SimGrid's SMPI 3.32 lacks or does too slowly, replaced through MPI's profiling interface.

#include <sys/prctl.h>

#include <vector>

#include "smpi_waiting.hpp"

namespace {
int key_on_self = MPI_KEYVAL_INVALID;
}

int MPI_Init(int* argc, char*** argv) {
  const int outcome = PMPI_Init(argc, argv);
  // Until it is set, only one rank has a handler to hand out.
  PMPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
  // Once all ranks are loaded, the process can be found by the program's name.
  PMPI_Barrier(MPI_COMM_WORLD);
  prctl(PR_SET_NAME, "sim_cluster");
  return outcome;
}

int MPI_Comm_set_attr(MPI_Comm comm, int key, void* value) {
  if (comm == MPI_COMM_SELF) key_on_self = key;
  return PMPI_Comm_set_attr(comm, key, value);
}

/// SMPI deletes the attributes of `MPI_COMM_SELF` too late for their callbacks to use MPI.
int MPI_Finalize() {
  if (key_on_self != MPI_KEYVAL_INVALID) PMPI_Comm_delete_attr(MPI_COMM_SELF, key_on_self);
  return PMPI_Finalize();
}

int MPI_Topo_test(MPI_Comm /*comm*/, int* topology) {
  *topology = MPI_UNDEFINED;
  return MPI_SUCCESS;
}

/// Its windows are plain memory of one process.
int MPI_Win_sync(MPI_Win /*window*/) { return MPI_SUCCESS; }

// In SMPI's non-blocking collectives every rank sends to every other, which takes minutes to
// simulate. Weft waits for these three before it does anything that a peer needs.

int MPI_Iallreduce(const void* given, void* result, int count, MPI_Datatype type, MPI_Op operation,
                   MPI_Comm comm, MPI_Request* request) {
  *request = MPI_REQUEST_NULL;
  return PMPI_Allreduce(given, result, count, type, operation, comm);
}

int MPI_Ireduce_scatter_block(const void* given, void* result, int count, MPI_Datatype type,
                              MPI_Op operation, MPI_Comm comm, MPI_Request* request) {
  *request = MPI_REQUEST_NULL;
  return PMPI_Reduce_scatter_block(given, result, count, type, operation, comm);
}

int MPI_Ialltoallv(const void* sent, const int* counts, const int* starts, MPI_Datatype type,
                   void* received, const int* arriving, const int* places,
                   MPI_Datatype /*same_type*/, MPI_Comm comm, MPI_Request* request) {
  constexpr int tag = 1 << 15;  // Weft's are all below it.
  int ranks = 0;
  int bytes = 0;
  PMPI_Comm_size(comm, &ranks);
  PMPI_Type_size(type, &bytes);
  std::vector<MPI_Request> requests;
  for (int peer = 0; peer < ranks; ++peer) {
    if (arriving[peer] > 0) {
      PMPI_Irecv(static_cast<char*>(received) + MPI_Aint{bytes} * places[peer], arriving[peer],
                 type, peer, tag, comm, &requests.emplace_back());
    }
    if (counts[peer] > 0) {
      PMPI_Isend(static_cast<const char*>(sent) + MPI_Aint{bytes} * starts[peer], counts[peer],
                 type, peer, tag, comm, &requests.emplace_back());
    }
  }
  *request = MPI_REQUEST_NULL;
  weft::bench::wait_for(requests);
  return MPI_SUCCESS;
}
