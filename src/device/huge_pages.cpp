#include "device/huge_pages.hpp"

#include <sys/mman.h>

#include <cerrno>

namespace weft::detail {

std::shared_ptr<std::byte> map_on_huge_page(std::size_t bytes, int protection, int flags) {
  const std::size_t reserved = bytes + huge_page_bytes;
  if (reserved < bytes) {
    errno = ENOMEM;
    return nullptr;
  }
  void* range = mmap(nullptr, reserved, protection, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  if (range == MAP_FAILED) return nullptr;
  const std::shared_ptr<void> owner(range, [reserved](void* start) { munmap(start, reserved); });
  std::size_t room = reserved;
  std::align(huge_page_bytes, bytes, range, room);
  return {owner, static_cast<std::byte*>(range)};
}

}  // namespace weft::detail
