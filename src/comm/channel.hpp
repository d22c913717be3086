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
struct Handles;

/// Tags of its own on the private duplicate of a user's communicator. Its collectives are built
/// from tagged messages, so channels work side by side, from different threads. A channel of one
/// rank makes no MPI call. It may outlive the user's communicator and MPI itself.
class Channel {
 public:
  /// Collective, and in the same order on all ranks of `user`. Before `MPI_Init`, only
  /// `MPI_COMM_SELF` is accepted.
  explicit Channel(MPI_Comm user);
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  int rank() const;
  int size() const;
  /// The ranks on this node, this one included, ascending. `WEFT_RANKS_PER_NODE` cuts a node
  /// into groups, which then count as nodes.
  std::span<const int> node_ranks() const { return node_ranks_; }
  /// The same, but uncut: the ranks that share this machine's cores, memory and GPUs.
  std::span<const int> machine_ranks() const;
  bool single_node() const { return static_cast<int>(node_ranks().size()) == size(); }
  /// The extents of the user's Cartesian topology, if any.
  const Indices& cartesian_grid() const;
  /// Whether both have the same processes in the same order.
  bool congruent(const Channel& other) const;

  /// The private communicator, which returns errors, and a tag free for a transport's messages.
  MPI_Comm comm() const;
  int data_tag() const { return first_tag_ + 1; }
  /// For messages that are received from any source.
  int wildcard_tag() const { return first_tag_ + 2; }
  /// For the steps of a barrier that runs beside other messages.
  int barrier_tag() const { return first_tag_ + 3; }
  /// Collective the first time. For MPI's own collectives, which have no tags: where threads may
  /// call MPI at once, it belongs to this channel alone.
  MPI_Comm collective_comm();

  /// Returns if no rank passes an error, and otherwise throws the lowest such rank's on all ranks,
  /// as an `Error` that names that rank unless all failed. It is a barrier, and allocates nothing
  /// when all is well.
  void agree(const std::exception_ptr& error) { agree(error, true); }
  /// The same for a fault that a rank finds in what others gave, so its own number is left out.
  void agree_on_finding(const std::exception_ptr& error) { agree(error, false); }
  /// Among `ranks`, which are ascending and include this one.
  void barrier(std::span<const int> ranks);
  /// In place, over all ranks. Sums wrap around.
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
  void agree(const std::exception_ptr& error, bool name_rank);
  void cut_node();
  void claim_tags();

  std::shared_ptr<Context> context_;
  std::shared_ptr<Handles> own_comm_;
  std::span<const int> node_ranks_;
  bool concurrent_ = false;
  int first_tag_ = 0;
};

}  // namespace weft::detail
