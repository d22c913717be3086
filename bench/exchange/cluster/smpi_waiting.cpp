// SMPI's clock stands still while a rank polls, so polling must become waiting. These take the
// place of MPI's functions through its profiling interface. Each rank has its own variables.

#include "smpi_waiting.hpp"

#include <sched.h>
#include <smpi/smpi_helpers_internal.h>

#include <algorithm>
#include <utility>

namespace {

/// The sends and receives that a core gets through.
constexpr std::size_t requests_per_microsecond = 2;
constexpr useconds_t shortest_nap = 2;
constexpr useconds_t longest_nap = 256;

/// Whether the rank has probed in vain since it last yielded. It then must not block.
bool listening = false;
useconds_t nap = shortest_nap;
/// What it tested last, and whether it has since waited for that.
std::span<MPI_Request> tested;
bool waited = false;

}  // namespace

void weft::bench::wait_for(std::span<MPI_Request> requests) {
  // Charging each call its own share would give the simulator an event for every message.
  if (requests.size() > 2) smpi_usleep(requests.size() / requests_per_microsecond);
  // SMPI's `MPI_Waitall` takes quadratic time.
  for (MPI_Request& request : requests) PMPI_Wait(&request, MPI_STATUS_IGNORE);
}

int MPI_Iprobe(int source, int tag, MPI_Comm comm, int* found, MPI_Status* status) {
  const int outcome = PMPI_Iprobe(source, tag, comm, found, status);
  listening = *found == 0;
  if (listening) smpi_usleep(nap);
  nap = listening ? std::min(2 * nap, longest_nap) : shortest_nap;
  return outcome;
}

/// Weft tests a single request only when it has nothing else to do.
int MPI_Test(MPI_Request* request, int* done, MPI_Status* status) {
  *done = 1;
  return PMPI_Wait(request, status);
}

/// Simulated messages advance by themselves, so the answer can be "not yet" until the rank yields.
int MPI_Testall(int count, MPI_Request* requests, int* done, MPI_Status* statuses) {
  if (listening) return PMPI_Testall(count, requests, done, statuses);
  tested = {requests, static_cast<std::size_t>(count)};
  *done = std::exchange(waited, false) ? 1 : 0;
  return MPI_SUCCESS;
}

int sched_yield() noexcept {
  waited = !std::exchange(listening, false);
  if (waited) weft::bench::wait_for(tested);
  return 0;
}
