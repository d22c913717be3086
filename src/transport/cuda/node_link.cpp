#include "transport/cuda/node_link.hpp"

#include <algorithm>
#include <atomic>

#include "device/ledger.hpp"
#include "transport/cuda/agreement.hpp"

namespace weft::detail {
namespace {

std::atomic_ref<int> departure_flag(std::byte* base) {
  return std::atomic_ref(*reinterpret_cast<int*>(base));
}

/// Collective. A driver that refuses a handle rules out the transport, not the plan.
template <class Work>
void share_handles(Channel& channel, Work&& work) {
  channel.collectively([&] {
    try {
      work();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::device) throw;
      fail(ErrorCode::unavailable, "CUDA IPC does not work here: ", error.what());
    }
  });
}

}  // namespace

/// CUDA forbids freeing these while a peer has them open.
struct NodeLink::Exports {
  /// Shared host memory, in which each rank says that it has closed all of its peers' handles.
  std::shared_ptr<Arena> departures;
  std::vector<Event> events;
  std::shared_ptr<void> memory;
};

NodeLink::NodeLink(std::shared_ptr<Channel> channel)
    : channel_(std::move(channel)), exports_(std::make_shared<Exports>()) {
  exports_->departures = make_shared_arena(channel_, sizeof(int));
  departure_flag(exports_->departures->data()) = 0;
}

std::unique_ptr<NodeLink> NodeLink::connect(const std::shared_ptr<Channel>& channel) {
  std::unique_ptr<NodeLink> link(new NodeLink(channel));
  link->open_events();
  return link;
}

NodeLink::~NodeLink() {
  drain_gpu(gpu_);
  peer_events_.clear();
  with_gpu(gpu_, [&] {
    for (const CUdeviceptr mapping : mappings_) driver().cuIpcCloseMemHandle(mapping);
  });
  const auto flags = exports_->departures->bases();
  departure_flag(exports_->departures->data()) = 1;
  retire(std::move(exports_), [flags] {
    return std::ranges::all_of(flags, [](std::byte* flag) { return departure_flag(flag) != 0; });
  });
}

void NodeLink::open_events() {
  using EventHandles = std::array<CUipcEventHandle, event_count>;
  EventHandles own{};
  share_handles(*channel_, [&] {
    for (CUipcEventHandle& handle : own) {
      handle = exports_->events.emplace_back(CU_EVENT_INTERPROCESS).export_handle();
    }
  });
  const auto ranks = channel_->node_ranks();
  const auto all = channel_->gather_all(to_bytes(own), ranks);
  share_handles(*channel_, [&] {
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      if (ranks[i] == channel_->rank()) continue;
      const auto handles = from_bytes<EventHandles>(all[i]);
      peer_events_.emplace_back(handles.begin(), handles.end());
    }
  });
}

std::vector<std::byte*> NodeLink::map(const std::shared_ptr<void>& memory) {
  exports_->memory = memory;
  std::string own;
  share_handles(*channel_, [&] {
    if (memory == nullptr || peer_events_.empty()) return;
    CUipcMemHandle handle{};
    WEFT_CUDA(cuIpcGetMemHandle, &handle, device_address(memory.get()));
    own = to_bytes(handle);
  });
  const auto ranks = channel_->node_ranks();
  const auto all = channel_->gather_all(own, ranks);
  std::vector<std::byte*> bases(ranks.size());
  share_handles(*channel_, [&] {
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      if (ranks[i] == channel_->rank()) {
        bases[i] = static_cast<std::byte*>(memory.get());
      } else if (!all[i].empty()) {
        CUdeviceptr mapping = 0;
        WEFT_CUDA(cuIpcOpenMemHandle, &mapping, from_bytes<CUipcMemHandle>(all[i]),
                  CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
        bases[i] = as_pointer(mappings_.emplace_back(mapping));
      }
    }
  });
  return bases;
}

void NodeLink::wait_for_peers(std::size_t event, Stream stream) const {
  for (const std::vector<Event>& events : peer_events_) events[event].delay(stream);
}

void NodeLink::acquire(Stream stream) {
  if (calls_ > 0) wait_for_peers(2 + (calls_ - 1) % 2, stream);
}

void NodeLink::enter_fence(Stream stream) {
  if (!peer_events_.empty()) exports_->events[++fences_ % 2].record(stream);
}

void NodeLink::leave_fence(Stream stream) { wait_for_peers(fences_ % 2, stream); }

void NodeLink::release(Stream stream) {
  if (!peer_events_.empty()) exports_->events[2 + calls_++ % 2].record(stream);
}

}  // namespace weft::detail
