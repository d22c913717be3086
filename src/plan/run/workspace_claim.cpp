#include "plan/run/workspace_claim.hpp"

#include <functional>
#include <mutex>

#include "base/fail.hpp"

namespace weft::detail {
namespace {

std::mutex claims_mutex;
WorkspaceClaim* first_claim = nullptr;

bool intersect(std::span<const std::byte> a, std::span<const std::byte> b) {
  return std::less()(a.data(), b.data() + b.size()) && std::less()(b.data(), a.data() + a.size());
}

}  // namespace

void WorkspaceClaim::take(std::span<const std::byte> memory) {
  if (memory.empty()) return;
  const std::lock_guard lock(claims_mutex);
  for (const WorkspaceClaim* other = first_claim; other != nullptr; other = other->next_) {
    if (intersect(memory, other->memory_)) {
      refuse("the workspace is in use by a call of another plan that has not finished");
    }
  }
  memory_ = memory;
  next_ = first_claim;
  first_claim = this;
}

void WorkspaceClaim::release() noexcept {
  if (memory_.empty()) return;
  const std::lock_guard lock(claims_mutex);
  WorkspaceClaim** link = &first_claim;
  while (*link != this) link = &(*link)->next_;
  *link = next_;
  memory_ = {};
}

}  // namespace weft::detail
