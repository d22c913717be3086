#include "comm/calls.hpp"

#include <array>
#include <string_view>

#include "geometry/fail.hpp"

namespace weft::detail {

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

int try_receive(MPI_Comm comm, int source, int tag, std::string& bytes) {
  int found = 0;
  MPI_Message message = MPI_MESSAGE_NULL;
  MPI_Status status;
  WEFT_MPI(MPI_Improbe, source, tag, comm, &found, &message, &status);
  if (found == 0) return -1;
  int count = 0;
  WEFT_MPI(MPI_Get_count, &status, MPI_BYTE, &count);
  bytes.resize(static_cast<std::size_t>(count));
  MPI_Request request = MPI_REQUEST_NULL;
  WEFT_MPI(MPI_Imrecv, bytes.data(), count, MPI_BYTE, &message, &request);
  wait_all({&request, 1});
  return status.MPI_SOURCE;
}

}  // namespace weft::detail
