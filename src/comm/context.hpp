#pragma once

#include <mpi.h>

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "comm/handles.hpp"
#include "weft/indices.hpp"

namespace weft::detail {

/// What all channels on one user's communicator share: its private duplicate, and the slots into
/// which the duplicate's tags are cut.
class Context {
 public:
  static constexpr int tags_per_slot = 4;
  /// MPI guarantees tags up to 32767. Slot 0 serves for agreeing on the others.
  static constexpr int slot_count = 32768 / tags_per_slot;

  /// Collective the first time; after that the context is cached as an attribute of `user`.
  static std::shared_ptr<Context> of(MPI_Comm user);

  int rank() const { return rank_; }
  int size() const { return size_; }
  /// Refuses after `MPI_Finalize`. With one rank it is `MPI_COMM_SELF`.
  MPI_Comm comm() const;
  std::span<const int> node_ranks() const { return node_ranks_; }
  const Indices& cartesian_grid() const { return cartesian_grid_; }

  /// The first slot from `first` on that this rank does not use, or `slot_count`.
  int free_slot(int first);
  void set_slot_used(int slot, bool used);

 private:
  static std::shared_ptr<Context> alone(const Indices& cartesian_grid);
  static std::shared_ptr<Context> create(MPI_Comm user, int size, const Indices& cartesian_grid);

  int rank_ = 0;
  int size_ = 1;
  std::shared_ptr<Handles> handles_;
  std::vector<int> node_ranks_{0};
  Indices cartesian_grid_;
  std::mutex slot_mutex_;
  std::vector<bool> used_slots_;
};

}  // namespace weft::detail
