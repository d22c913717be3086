#pragma once

#include <mpi.h>

#include <exception>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "weft/indices.hpp"

namespace weft::detail {

class Context;

/// Tags of its own on the private duplicate of a user's communicator. Its collectives are built
/// from tagged messages, so channels work side by side, from different threads. A channel of one
/// rank makes no MPI call. It may outlive the user's communicator and MPI itself.
class Channel {
 public:
  /// Collective. Before `MPI_Init`, only `MPI_COMM_SELF` is accepted.
  explicit Channel(MPI_Comm user);
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  int rank() const;
  int size() const;
  /// The ranks on this node, this one included, ascending.
  std::span<const int> node_ranks() const;
  bool single_node() const { return static_cast<int>(node_ranks().size()) == size(); }
  /// The extents of the user's Cartesian topology, if any.
  const Indices& cartesian_grid() const;
  /// Whether both have the same processes in the same order.
  bool congruent(const Channel& other) const;

  /// The private communicator, which returns errors, and a tag free for a transport's messages.
  MPI_Comm comm() const;
  int data_tag() const;

  /// Returns if no rank passes an error, and otherwise throws the lowest such rank's on all ranks,
  /// as an `Error` that names that rank unless all failed. It is a barrier, and allocates nothing
  /// when all is well.
  void agree(const std::exception_ptr& error);
  /// Among `ranks`, which are ascending and include this one.
  void barrier(std::span<const int> ranks);
  /// In place, over all ranks.
  void maximum(std::span<Index> values);
  void sum(std::span<Index> values);
  void broadcast(std::string& text, int root);
  /// One string from each of `ranks`, which are ascending and include this one.
  std::vector<std::string> gather_all(const std::string& mine, std::span<const int> ranks);
  /// Sends `outgoing[i]` to `to[i]`, and returns one string from each of `from`.
  std::vector<std::string> swap(std::span<const int> to, std::span<const std::string> outgoing,
                                std::span<const int> from);

  /// Runs local work that may throw, and then agrees on the outcome.
  template <class Work>
  void collectively(Work&& work) {
    std::exception_ptr error;
    try {
      work();
    } catch (...) {
      error = std::current_exception();
    }
    agree(error);
  }

 private:
  std::shared_ptr<Context> context_;
  int first_tag_ = 0;
};

}  // namespace weft::detail
