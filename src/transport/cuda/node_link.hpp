#pragma once

#include <array>
#include <memory>
#include <vector>

#include "device/cuda/streams.hpp"
#include "transport/transport.hpp"

namespace weft::detail {

/// Ties the GPU streams of a node's ranks together, and maps their memory.
///
/// A stream waits for the record that an event had when the wait was queued. So a host barrier
/// separates a record from the peers' waits, and two events take turns, which puts the next barrier
/// between those waits and the event's next record. No kernel spins, so ranks may share a GPU.
/// For the end of a call, that barrier is the comparison of outcomes.
class NodeLink {
 public:
  /// Collective.
  static std::unique_ptr<NodeLink> connect(const std::shared_ptr<Channel>& channel);
  NodeLink(const NodeLink&) = delete;
  NodeLink& operator=(const NodeLink&) = delete;
  /// What this rank exported lives on until every peer has dropped its link.
  ~NodeLink();

  /// Collective. The address here of each node rank's `memory`, which is a whole allocation.
  std::vector<std::byte*> map(const std::shared_ptr<void>& memory);

  /// As in `Arena`.
  void acquire(Stream stream);
  void enter_fence(Stream stream);
  void leave_fence(Stream stream);
  void release(Stream stream);

 private:
  /// Two for fences, then two for the ends of calls.
  static constexpr std::size_t event_count = 4;
  struct Exports;

  explicit NodeLink(std::shared_ptr<Channel> channel);
  void open_events();
  void wait_for_peers(std::size_t event, Stream stream) const;

  std::shared_ptr<Channel> channel_;
  int gpu_ = context_device();
  std::shared_ptr<Exports> exports_;
  std::vector<std::vector<Event>> peer_events_;
  std::vector<CUdeviceptr> mappings_;
  std::size_t fences_ = 0;
  std::size_t calls_ = 0;
};

}  // namespace weft::detail
