#pragma once

#include <mpi.h>

#include <cstddef>
#include <memory>

#include "weft/choices.hpp"

namespace weft::detail {
class Arena;
struct Access;
}  // namespace weft::detail

namespace weft::inline WEFT_ABI {

/// The memory between a plan's stages. Copies refer to the same memory, so plans that never run
/// at the same time can share it. Destruction is not collective.
class WEFT_API Workspace {
 public:
  Workspace() = default;

  /// Collective. Memory that the ranks of a node can read from each other, where `transport`
  /// does that. Ranks may give different sizes.
  Workspace(MPI_Comm comm, std::size_t bytes, Device device = Device::cpu,
            Transport transport = Transport::automatic);

  /// The caller's own memory, which must outlive its plans. Other ranks cannot map it, so those
  /// plans exchange by messages and need `buffer_workspace_bytes()`.
  static Workspace wrap(void* data, std::size_t bytes, Device device = Device::cpu);

  explicit operator bool() const { return arena_ != nullptr; }
  /// Between calls, the caller may use the memory. On the host this waits until no other rank
  /// reads it, and so does the end of every later call. On a GPU, other ranks may still read it
  /// until each has synchronised the call's stream and passed a barrier.
  void* data() const;
  std::size_t bytes() const;

 private:
  friend struct detail::Access;
  std::shared_ptr<detail::Arena> arena_;
};

}  // namespace weft::inline WEFT_ABI
