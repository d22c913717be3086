#include "process/world.hpp"

#include <cstdio>
#include <new>

#include "process/launcher.hpp"
#include "refusal.hpp"

namespace weft::command {

World::World() : uses_mpi_(launched()) {
  if (!uses_mpi_) return;
  int provided = 0;
  // Only a build without MPI returns from a failed start.
  uses_mpi_ = MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided) == MPI_SUCCESS;
  if (!uses_mpi_) return;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
}

World::~World() {
  // The first rank to exit with an error ends the job, and rank 0 must have had its say by then.
  barrier();
  if (uses_mpi_) MPI_Finalize();
}

void World::together(const std::function<void()>& work) const {
  std::string message;
  int failed = rank_;
  try {
    work();
    failed = size_;
  } catch (const std::bad_alloc&) {
    message = "out of memory";
  } catch (const std::exception& error) {
    message = error.what();
  }
  if (uses_mpi_) MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MIN, comm());
  if (failed == size_) return;
  refuse(broadcast(message, failed), failed == 0 ? "" : concat(" (on rank ", failed, ")"));
}

void World::barrier() const {
  if (uses_mpi_) MPI_Barrier(comm());
}

std::string World::broadcast(std::string text, int root) const {
  if (!uses_mpi_) return text;
  int length = static_cast<int>(text.size());
  MPI_Bcast(&length, 1, MPI_INT, root, comm());
  text.resize(length);
  MPI_Bcast(text.data(), length, MPI_CHAR, root, comm());
  return text;
}

double World::maximum(double value) const {
  if (uses_mpi_) MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, comm());
  return value;
}

double World::sum(double value) const {
  if (uses_mpi_) MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, comm());
  return value;
}

double World::node_sum(double value) const {
  if (!uses_mpi_) return value;
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(comm(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, node);
  MPI_Comm_free(&node);
  return value;
}

void World::print(const std::string& text) const {
  together([&] {
    if (rank_ != 0) return;
    const char* ending = text.ends_with('\n') ? "" : "\n";
    if (std::printf("%s%s", text.c_str(), ending) < 0 || std::fflush(stdout) != 0) {
      refuse_io("write", "standard output");
    }
  });
}

}  // namespace weft::command
