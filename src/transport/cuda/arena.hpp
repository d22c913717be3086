#pragma once

#include "transport/cuda/node_link.hpp"

namespace weft::detail {

/// A workspace on a GPU. It orders each call after the one before, whatever their streams.
class GpuArena final : public Arena {
 public:
  /// What lets stages read the workspaces of the node's other ranks.
  struct Peers {
    Transport sharing = Transport::automatic;
    std::shared_ptr<Channel> channel;
    std::vector<std::byte*> bases;
    std::unique_ptr<NodeLink> link;
  };

  /// Collective.
  static std::shared_ptr<Arena> make(Channel& channel, std::shared_ptr<void> memory,
                                     std::size_t bytes, Peers peers);
  /// Collective. Memory that no peer addresses.
  static std::shared_ptr<Arena> make(Channel& channel, std::shared_ptr<void> memory,
                                     std::size_t bytes);

  GpuArena(std::shared_ptr<void> memory, std::size_t bytes, Peers peers);
  ~GpuArena() override;

  Device device() const override { return Device::gpu; }
  Transport sharing() const override { return peers_.sharing; }
  std::byte* data() const override { return static_cast<std::byte*>(memory_.get()); }
  std::size_t bytes() const override { return bytes_; }
  const Channel* channel() const override { return peers_.channel.get(); }
  std::span<const int> ranks() const override;
  std::span<std::byte* const> bases() const override { return peers_.bases; }

  void acquire(Stream stream) override;
  void enter_fence(Stream stream) override;
  void leave_fence(Stream stream) override;
  void release(Stream stream) override;

 private:
  int gpu_ = context_device();
  std::shared_ptr<void> memory_;
  std::size_t bytes_;
  Peers peers_;
  Event released_;
};

}  // namespace weft::detail
