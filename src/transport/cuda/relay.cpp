#include <dlfcn.h>

#include "base/environment.hpp"
#include "comm/calls.hpp"
#include "device/cuda/streams.hpp"
#include "transport/cuda/agreement.hpp"
#include "transport/cuda/slices.hpp"

namespace weft::detail {
namespace {

/// One host exchange, which MPI may begin once the GPU has reached `ready`.
struct Slice {
  Exchange messages;
  std::unique_ptr<Messenger> host;
  Event ready{};
  bool waiting = false;
};

/// What the exchanges of one program share. Starting one only queues its slices, so the host goes
/// on to queue stages. They reach MPI later, in the order that all ranks keep.
struct Relay {
  std::shared_ptr<Arena> arena;
  /// These three are null unless the messages are staged.
  std::shared_ptr<Arena> mirror;
  std::shared_ptr<void> downloads;
  std::shared_ptr<void> uploads;
  std::vector<Slice> slices;
  /// Has room for all slices. Those before `posted` are with MPI.
  std::vector<Slice*> queue;
  std::size_t posted = 0;
  Addresses addresses;

  void advance() {
    for (; posted < queue.size() && queue[posted]->ready.done(); ++posted) {
      queue[posted]->waiting = false;
      queue[posted]->host->start(addresses);
    }
    for (std::size_t i = 0; i < posted; ++i) queue[i]->host->progress();
  }
};

void queue_copies(const std::vector<Message>& messages, const Arena& to, const Arena& from,
                  Stream stream) {
  for (const Message& message : messages) {
    WEFT_CUDA(cuMemcpyAsync, device_address(to.data() + message.offset),
              device_address(from.data() + message.offset), static_cast<std::size_t>(message.bytes),
              cuda_stream(stream));
  }
}

class RelayedMessenger final : public Messenger {
 public:
  RelayedMessenger(std::shared_ptr<Relay> relay, std::span<Slice> slices)
      : relay_(std::move(relay)), slices_(slices) {}

  void start(const Addresses& addresses) override {
    Relay& relay = *relay_;
    relay.addresses = addresses;
    arrived_ = 0;
    Stream source = addresses.stream;
    if (relay.mirror) {
      source = relay.downloads.get();
      handover_.record(addresses.stream);
      handover_.delay(source);
    }
    for (Slice& slice : slices_) {
      if (relay.mirror) queue_copies(slice.messages.sends, *relay.mirror, *relay.arena, source);
      slice.ready.record(source);
      slice.waiting = true;
      relay.queue.push_back(&slice);
    }
  }

  /// Each slice goes up to the GPU as soon as it has arrived.
  bool progress() override {
    Relay& relay = *relay_;
    relay.advance();
    for (; arrived_ < slices_.size(); ++arrived_) {
      Slice& slice = slices_[arrived_];
      if (slice.waiting || !slice.host->progress()) return false;
      slice.host->finish(relay.addresses);
      relay.posted -= std::erase(relay.queue, &slice);
      if (!relay.mirror) continue;
      queue_copies(slice.messages.receives, *relay.arena, *relay.mirror, relay.uploads.get());
    }
    return true;
  }

  void finish(const Addresses& addresses) override {
    poll_until([&] { return progress(); });
    if (!relay_->mirror) return;
    handover_.record(relay_->uploads.get());
    handover_.delay(addresses.stream);
  }

  std::string describe() const override {
    const std::string host = slices_[0].host->describe();
    if (!relay_->mirror) return concat(host, ", CUDA-aware");
    return concat(host, ", through pinned memory in ", slices_.size(),
                  slices_.size() == 1 ? " slice" : " slices");
  }

 private:
  std::shared_ptr<Relay> relay_;
  std::span<Slice> slices_;
  std::size_t arrived_ = 0;
  Event handover_;
};

bool own_mpi_is_cuda_aware() {
  if (const auto stated = environment_flag("WEFT_CUDA_AWARE_MPI")) return *stated;
  // Open MPI 4 answers the query by how it was built, even where this parameter turns CUDA off.
  const auto* enabled = static_cast<const bool*>(dlsym(RTLD_DEFAULT, "opal_cuda_support"));
  if (enabled != nullptr && !*enabled) return false;
  // Open MPI, MPICH and MVAPICH have this extension. Cray's MPI has the variable.
  if (void* query = dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support")) {
    return reinterpret_cast<int (*)()>(query)() != 0;
  }
  return environment_text("MPICH_GPU_SUPPORT_ENABLED") == "1";
}

bool mpi_is_cuda_aware(Channel& channel) {
  bool aware = false;
  channel.collectively([&] { aware = own_mpi_is_cuda_aware(); });
  return !on_any_rank(channel, !aware);
}

/// Collective. Runs host messengers, made by `factory`, in the order of a GPU stream: on the
/// device's memory, or else staged through pinned memory in slices whose copies and messages
/// overlap.
Messengers relay_to_mpi(const std::shared_ptr<Channel>& channel,
                        const std::shared_ptr<Arena>& arena, std::span<const Exchange> exchanges,
                        MessengerFactory factory) {
  if (!any_messages(*channel, exchanges)) return factory(channel, arena, exchanges);
  const bool staged = !mpi_is_cuda_aware(*channel);
  const auto counts =
      staged ? slice_counts(*channel, exchanges) : std::vector<Index>(exchanges.size(), 1);
  const auto relay = std::make_shared<Relay>();
  relay->arena = arena;
  std::vector<Exchange> parts;
  channel->collectively([&] {
    for (std::size_t i = 0; i < exchanges.size(); ++i) {
      for (Index slice = 0; slice < counts[i]; ++slice) {
        parts.push_back(staged ? slice_of(exchanges[i], counts[i], slice) : exchanges[i]);
      }
    }
    if (!staged) return;
    relay->mirror = pinned_mirror(arena, exchanges);
    relay->downloads = make_side_stream();
    relay->uploads = make_side_stream();
  });
  Messengers hosts = factory(channel, staged ? relay->mirror : arena, parts);

  Messengers messengers;
  channel->collectively([&] {
    for (std::size_t i = 0; i < parts.size(); ++i) {
      relay->slices.push_back({std::move(parts[i]), std::move(hosts[i])});
    }
    relay->queue.reserve(parts.size());
    std::span<Slice> rest = relay->slices;
    for (const Index count : counts) {
      const auto own = rest.first(static_cast<std::size_t>(count));
      messengers.push_back(std::make_unique<RelayedMessenger>(relay, own));
      rest = rest.subspan(own.size());
    }
  });
  return messengers;
}

}  // namespace

Messengers make_gpu_alltoall_messengers(const std::shared_ptr<Channel>& channel,
                                        const std::shared_ptr<Arena>& arena,
                                        std::span<const Exchange> exchanges) {
  return relay_to_mpi(channel, arena, exchanges, make_alltoall_messengers);
}

Messengers make_gpu_p2p_messengers(const std::shared_ptr<Channel>& channel,
                                   const std::shared_ptr<Arena>& arena,
                                   std::span<const Exchange> exchanges) {
  return relay_to_mpi(channel, arena, exchanges, make_p2p_messengers);
}

}  // namespace weft::detail
