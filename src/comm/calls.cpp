#include "comm/calls.hpp"

#include <array>
#include <string_view>

#include "base/fail.hpp"

namespace weft::detail {
namespace {

/// Made while there is memory, and never destroyed. Its copies share the text.
const Error* const spare_error = new Error(ErrorCode::out_of_memory, "out of host memory");

}  // namespace

Error no_memory() { return *spare_error; }

void check_mpi(int status, const char* call) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  fail(ErrorCode::mpi, call, " failed: ", std::string_view(text.data()));
}

bool test_all(std::span<MPI_Request> requests) {
  if (requests.empty()) return true;
  int done = 0;
  WEFT_MPI(MPI_Testall, static_cast<int>(requests.size()), requests.data(), &done,
           MPI_STATUSES_IGNORE);
  return done != 0;
}

void wait_all(std::span<MPI_Request> requests) {
  poll_until([&] { return test_all(requests); });
}

std::size_t receive(MPI_Comm comm, int source, int tag, std::span<char> room) {
  MPI_Request request = MPI_REQUEST_NULL;
  WEFT_MPI(MPI_Irecv, room.data(), static_cast<int>(room.size()), MPI_BYTE, source, tag, comm,
           &request);
  MPI_Status status;
  poll_until([&] {
    int done = 0;
    WEFT_MPI(MPI_Test, &request, &done, &status);
    return done != 0;
  });
  int count = 0;
  WEFT_MPI(MPI_Get_count, &status, MPI_BYTE, &count);
  return static_cast<std::size_t>(count);
}

}  // namespace weft::detail
