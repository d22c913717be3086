#include "transport/host.hpp"
#include "weft/memory.hpp"

namespace weft::detail {
namespace {

class PrivateArena final : public Arena {
 public:
  PrivateArena(void* data, std::size_t bytes, Device device, std::shared_ptr<void> owner)
      : data_(static_cast<std::byte*>(data)),
        bytes_(bytes),
        device_(device),
        owner_(std::move(owner)) {}

  Device device() const override { return device_; }
  Transport sharing() const override { return Transport::automatic; }
  std::byte* data() const override { return data_; }
  std::size_t bytes() const override { return bytes_; }

 private:
  std::byte* data_;
  std::size_t bytes_;
  Device device_;
  std::shared_ptr<void> owner_;
};

}  // namespace

std::shared_ptr<Arena> wrap_arena(void* data, std::size_t bytes, Device device,
                                  std::shared_ptr<void> owner) {
  return std::make_shared<PrivateArena>(data, bytes, device, std::move(owner));
}

std::shared_ptr<Arena> make_private_arena(const std::shared_ptr<Channel>& channel,
                                          std::size_t bytes) {
  std::shared_ptr<Arena> arena;
  channel->collectively([&] {
    const auto memory = allocate(bytes);
    arena = wrap_arena(memory.get(), bytes, Device::cpu, memory);
  });
  return arena;
}

}  // namespace weft::detail
