#include <map>
#include <mutex>

#include "convert.hpp"

using namespace weft;
using namespace weft::c;

namespace {

struct Block {
  std::shared_ptr<void> memory;
  std::size_t bytes;
};

std::mutex blocks_mutex;

/// Never destroyed: what the caller has not freed by the end may belong to a driver that is gone.
std::map<const void*, Block>& blocks() {
  static auto* map = new std::map<const void*, Block>;
  return *map;
}

}  // namespace

void* weft::c::allocate_for_caller(std::size_t bytes, Device device) {
  const auto memory = allocate_zeroed(bytes, device);
  const std::lock_guard lock(blocks_mutex);
  if (memory) blocks().emplace(memory.get(), Block{memory, bytes});
  return memory.get();
}

std::optional<std::size_t> weft::c::allocated_bytes(const void* data) {
  const std::lock_guard lock(blocks_mutex);
  const auto found = blocks().find(data);
  return found == blocks().end() ? std::nullopt : std::optional(found->second.bytes);
}

weft_status weft_allocate(void** data, size_t bytes, weft_device device) {
  return guard([&] {
    required(data, "data") = nullptr;
    *data = allocate_for_caller(bytes, device_of(device));
  });
}

weft_status weft_free(void* data) {
  return guard([&] {
    std::unique_lock lock(blocks_mutex);
    const auto block = blocks().extract(data);
    lock.unlock();
    if (data != nullptr && !block) refuse("Weft did not allocate this memory, or has freed it");
  });
}

weft_status weft_copy_bytes(void* to, const void* from, size_t bytes, void* stream) {
  return guard([&] { copy_bytes(to, from, bytes, stream); });
}

weft_status weft_zero_bytes(void* data, size_t bytes, void* stream) {
  return guard([&] { zero_bytes(data, bytes, stream); });
}

weft_status weft_synchronize(void* stream) {
  return guard([&] { synchronize(stream); });
}
