#include "transport/cuda/arena.hpp"

#include "transport/cuda/transports.hpp"
#include "weft/memory.hpp"

namespace weft::detail {

std::shared_ptr<Arena> GpuArena::make(Channel& channel, std::shared_ptr<void> memory,
                                      std::size_t bytes, Peers peers) {
  std::shared_ptr<Arena> arena;
  channel.collectively(
      [&] { arena = std::make_shared<GpuArena>(std::move(memory), bytes, std::move(peers)); });
  return arena;
}

std::shared_ptr<Arena> GpuArena::make(Channel& channel, std::shared_ptr<void> memory,
                                      std::size_t bytes) {
  return make(channel, std::move(memory), bytes, {});
}

GpuArena::GpuArena(std::shared_ptr<void> memory, std::size_t bytes, Peers peers)
    : memory_(std::move(memory)), bytes_(bytes), peers_(std::move(peers)) {}

GpuArena::~GpuArena() {
  if (memory_) drain_gpu(gpu_);
}

std::span<const int> GpuArena::ranks() const {
  return peers_.channel ? peers_.channel->node_ranks() : std::span<const int>{};
}

void GpuArena::acquire(Stream stream) {
  if (peers_.link) peers_.link->acquire(stream);
  if (bytes_ > 0) released_.delay(stream);
}

void GpuArena::enter_fence(Stream stream) {
  if (peers_.link) peers_.link->enter_fence(stream);
}

void GpuArena::leave_fence(Stream stream) {
  if (peers_.link) peers_.link->leave_fence(stream);
}

void GpuArena::release(Stream stream) {
  if (peers_.link) peers_.link->release(stream);
  if (bytes_ > 0) released_.record(stream);
}

std::shared_ptr<Arena> make_gpu_arena(const std::shared_ptr<Channel>& channel, std::size_t bytes) {
  std::shared_ptr<void> memory;
  channel->collectively([&] { memory = allocate(bytes, Device::gpu); });
  return GpuArena::make(*channel, memory, bytes);
}

}  // namespace weft::detail
