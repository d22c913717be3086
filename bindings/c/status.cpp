#include <array>
#include <cstdio>
#include <cstdlib>
#include <new>

#include "guard.hpp"

namespace weft::c {
namespace {

/// A string holds so few letters without allocating.
constexpr const char* no_memory = "out of memory";

thread_local std::string last_error;
thread_local std::string last_text;

static_assert(static_cast<int>(ErrorCode::invalid_argument) == WEFT_ERROR_INVALID_ARGUMENT &&
              static_cast<int>(ErrorCode::interrupted) == WEFT_ERROR_INTERRUPTED);

bool mpi_runs() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

void keep_message(const char* message) noexcept {
  try {
    last_error = message;
  } catch (const std::bad_alloc&) {
    last_error = no_memory;
  }
}

/// The C++ call refuses a communicator that cannot be used.
bool usable(MPI_Comm comm) {
  if (!mpi_runs() || comm == MPI_COMM_NULL || comm == MPI_COMM_SELF) return false;
  int inter = 0;
  MPI_Comm_test_inter(comm, &inter);
  return inter == 0;
}

}  // namespace

weft_status record_failure() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    keep_message(error.what());
    return static_cast<weft_status>(error.code());
  } catch (const std::bad_alloc&) {
    keep_message(no_memory);
    return WEFT_ERROR_OUT_OF_MEMORY;
  } catch (const std::exception& error) {
    keep_message(error.what());
  } catch (...) {
    keep_message("unknown error");
  }
  return WEFT_ERROR_INTERNAL;
}

void share_status(MPI_Comm comm, weft_status status) {
  if (!usable(comm)) {
    if (status != WEFT_SUCCESS) throw Error(static_cast<ErrorCode>(status), last_error);
    return;
  }
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &size);
  // The lowest rank that failed, and 0 if some rank did not.
  int minima[] = {status == WEFT_SUCCESS ? size : rank, status == WEFT_SUCCESS ? 0 : 1};
  MPI_Allreduce(MPI_IN_PLACE, minima, 2, MPI_INT, MPI_MIN, comm);
  const int first = minima[0];
  if (first == size) return;
  // Of a fixed size, since some rank may have no memory. The first byte is the status.
  std::array<char, 4096> text{static_cast<char>(status)};
  last_error.copy(&text[1], text.size() - 2);
  MPI_Bcast(text.data(), static_cast<int>(text.size()), MPI_CHAR, first, comm);
  const std::string prefix = minima[1] == 0 ? "rank " + std::to_string(first) + ": " : "";
  throw Error(static_cast<ErrorCode>(text[0]), prefix + &text[1]);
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
