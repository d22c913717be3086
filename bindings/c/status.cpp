#include <cstdio>
#include <cstdlib>
#include <new>

#include "guard.hpp"

namespace weft::c {
namespace {

thread_local std::string last_error;
thread_local std::string last_text;

static_assert(static_cast<int>(ErrorCode::invalid_argument) == WEFT_ERROR_INVALID_ARGUMENT &&
              static_cast<int>(ErrorCode::internal) == WEFT_ERROR_INTERNAL);

bool mpi_runs() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

}  // namespace

weft_status record_failure() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    last_error = error.what();
    return static_cast<weft_status>(error.code());
  } catch (const std::bad_alloc&) {
    last_error = "out of memory";
    return WEFT_ERROR_OUT_OF_MEMORY;
  } catch (const std::exception& error) {
    last_error = error.what();
  } catch (...) {
    last_error = "unknown error";
  }
  return WEFT_ERROR_INTERNAL;
}

void read_together(MPI_Comm comm, const std::function<void()>& read) {
  // The C++ call refuses a communicator that cannot be used.
  int inter = 0;
  if (!mpi_runs() || comm == MPI_COMM_NULL) return read();
  MPI_Comm_test_inter(comm, &inter);
  if (inter != 0) return read();

  int rank = 0;
  int size = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &size);
  const weft_status status = guard(read);
  // The lowest rank that failed, and 0 if some rank did not.
  int minima[] = {status == WEFT_SUCCESS ? size : rank, status == WEFT_SUCCESS ? 0 : 1};
  MPI_Allreduce(MPI_IN_PLACE, minima, 2, MPI_INT, MPI_MIN, comm);
  const int first = minima[0];
  if (first == size) return;
  int header[] = {status, static_cast<int>(last_error.size())};
  MPI_Bcast(header, 2, MPI_INT, first, comm);
  std::string message = last_error;
  message.resize(static_cast<std::size_t>(header[1]));
  MPI_Bcast(message.data(), header[1], MPI_CHAR, first, comm);
  if (minima[1] == 0) message = "rank " + std::to_string(first) + ": " + message;
  throw Error(static_cast<ErrorCode>(header[0]), message);
}

void refuse(const std::string& message) { throw Error(ErrorCode::invalid_argument, message); }

void refuse(const char* name, const std::string& fault) { refuse(name + (" " + fault)); }

void return_text(const char** text, std::string value) {
  required(text, "text");
  last_text = std::move(value);
  *text = last_text.c_str();
}

}  // namespace weft::c

const char* weft_last_error() { return weft::c::last_error.c_str(); }

void weft_abort(const char* file, int line) {
  std::fprintf(stderr, "%s:%d: weft: %s\n", file, line, weft_last_error());
  if (weft::c::mpi_runs()) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  std::exit(EXIT_FAILURE);
}
