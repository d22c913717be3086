#pragma once

#include <cstddef>
#include <span>

namespace weft::detail {

/// Keeps other calls of this process off the memory that a call is using, whichever `Workspace`
/// they reach it by. It allocates nothing.
class WorkspaceClaim {
 public:
  WorkspaceClaim() = default;
  WorkspaceClaim(const WorkspaceClaim&) = delete;
  WorkspaceClaim& operator=(const WorkspaceClaim&) = delete;
  ~WorkspaceClaim() { release(); }

  /// Refuses memory of which another claim holds a part.
  void take(std::span<const std::byte> memory);
  void release() noexcept;

 private:
  std::span<const std::byte> memory_;
  WorkspaceClaim* next_ = nullptr;
};

}  // namespace weft::detail
