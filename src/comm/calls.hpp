#pragma once

#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <cstddef>
#include <span>

#include "comm/started_call.hpp"
#include "weft/error.hpp"

namespace weft::detail {

/// Throws `ErrorCode::mpi` with MPI's own text, unless `status` is `MPI_SUCCESS`.
void check_mpi(int status, const char* call);
#define WEFT_MPI(function, ...) ::weft::detail::check_mpi(function(__VA_ARGS__), #function)

/// An error that can be thrown without allocating.
Error no_memory();

/// Polls until `done()`. After a short spin it yields the core, which MPI's own waits may never do,
/// so that ranks which share a core still advance. Calls that were started move on meanwhile.
template <class Done>
void poll_until(Done&& done) {
  constexpr int spins = 64;
  for (int round = 0; round < spins; ++round) {
    if (done()) return;
  }
  while (!done()) {
    StartedCall::advance_all();
    sched_yield();
  }
}

bool test_all(std::span<MPI_Request> requests);
void wait_all(std::span<MPI_Request> requests);

/// Waits for a message of at most `room.size()` bytes, and returns its length.
std::size_t receive(MPI_Comm comm, int source, int tag, std::span<char> room);

/// Longer ranges travel as several messages, because MPI counts in `int`.
inline constexpr std::size_t largest_transfer = std::size_t{1} << 28;

/// Calls `transfer(offset, count)` for each part of a range of bytes.
template <class Transfer>
void for_each_transfer(std::size_t bytes, Transfer&& transfer,
                       std::size_t longest = largest_transfer) {
  for (std::size_t offset = 0; offset < bytes; offset += longest) {
    transfer(offset, static_cast<int>(std::min(longest, bytes - offset)));
  }
}

}  // namespace weft::detail
