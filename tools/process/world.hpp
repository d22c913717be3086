#pragma once

#include <mpi.h>

#include <functional>
#include <string>

namespace weft::command {

/// The ranks of this run. Without a launcher there is one, and MPI, whose start takes longer than
/// most transforms, is left alone. All calls but the queries are collective.
class World {
 public:
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  MPI_Comm comm() const { return uses_mpi_ ? MPI_COMM_WORLD : MPI_COMM_SELF; }
  int rank() const { return rank_; }
  int size() const { return size_; }

  /// Runs work that may fail on some ranks only. Then all throw the lowest such rank's error.
  void together(const std::function<void()>& work) const;

  void barrier() const;
  std::string broadcast(std::string text, int root = 0) const;
  double maximum(double value) const;
  double sum(double value) const;
  /// Over the ranks that share this rank's memory.
  double node_sum(double value) const;

  /// Writes rank 0's text to standard output.
  void print(const std::string& text) const;

 private:
  bool uses_mpi_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace weft::command
