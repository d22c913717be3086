#include "mpi/together.hpp"

#include "planner.hpp"

namespace weft::fftw {

int largest(const Group& group, int value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MAX, group.comm);
  return value;
}

void broadcast(const Group& group, std::string& text, int root) {
  auto size = static_cast<int>(text.size());
  MPI_Bcast(&size, 1, MPI_INT, root, group.comm);
  text.resize(size);
  MPI_Bcast(text.data(), size, MPI_CHAR, root, group.comm);
}

void together(const Group& group, const std::function<void()>& work) {
  std::string message;
  int failed = group.ranks;
  try {
    work();
  } catch (const std::exception& error) {
    failed = group.rank;
    message = error.what();
  }
  MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MIN, group.comm);
  if (failed == group.ranks) return;
  broadcast(group, message, failed);
  refuse(failed == 0 ? message : message + " (on rank " + std::to_string(failed) + ")");
}

void gather_wisdom(const Group& group, ElementType precision) {
  Wisdom& wisdom = planner_of(precision).wisdom;
  // Up a binomial tree, on a communicator where no message of the program's can match.
  MPI_Comm own = MPI_COMM_NULL;
  MPI_Comm_dup(group.comm, &own);
  for (int step = 1; step < group.ranks && group.rank % step == 0; step *= 2) {
    if (group.rank / step % 2 == 1) {
      const std::string text = wisdom.text(precision);
      MPI_Send(text.data(), static_cast<int>(text.size()), MPI_CHAR, group.rank - step, 0, own);
    } else if (group.rank + step < group.ranks) {
      MPI_Status status;
      int size = 0;
      MPI_Probe(group.rank + step, 0, own, &status);
      MPI_Get_count(&status, MPI_CHAR, &size);
      std::string text(size, '\0');
      MPI_Recv(text.data(), size, MPI_CHAR, group.rank + step, 0, own, MPI_STATUS_IGNORE);
      wisdom.read(precision, text);
    }
  }
  MPI_Comm_free(&own);
}

void broadcast_wisdom(const Group& group, ElementType precision) {
  Wisdom& wisdom = planner_of(precision).wisdom;
  std::string text = wisdom.text(precision);
  broadcast(group, text, 0);
  if (group.rank == 0) return;
  wisdom.forget();
  wisdom.read(precision, text);
}

}  // namespace weft::fftw
