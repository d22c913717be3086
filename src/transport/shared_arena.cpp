#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/arithmetic.hpp"
#include "comm/calls.hpp"
#include "transport/host.hpp"
#include "transport/segment.hpp"
#include "weft/memory.hpp"

namespace weft::detail {
namespace {

/// After the workspace in each segment: the calls that its rank has finished.
struct alignas(64) Trailer {
  std::atomic<Index> finished_calls;
};

class SharedArena final : public Arena {
 public:
  /// Collective.
  SharedArena(std::shared_ptr<Channel> channel, std::size_t bytes, Backing backing)
      : channel_(std::move(channel)), bytes_(bytes) {
    const bool alone = ranks().size() == 1;
    std::optional<Segment> segment;
    std::string ticket;
    std::size_t padded = 0;
    channel_->collectively([&] {
      if (alone) return;
      padded = round_up(static_cast<Index>(std::min(bytes, largest_segment)), sizeof(Trailer));
      segment.emplace(backing, padded + sizeof(Trailer));
      ticket = concat(padded, " ", segment->ticket());
    });
    const auto tickets = channel_->gather_all(ticket, ranks());
    channel_->collectively([&] {
      for (std::size_t i = 0; i < tickets.size(); ++i) {
        const bool own = ranks()[i] == channel_->rank();
        mappings_.push_back(alone ? allocate(bytes)
                            : own ? segment->map()
                                  : map_segment(tickets[i].substr(tickets[i].find(' ') + 1)));
        bases_.push_back(static_cast<std::byte*>(mappings_.back().get()));
        if (own) data_ = bases_.back();
        if (alone) continue;
        trailers_.push_back(reinterpret_cast<Trailer*>(bases_.back() + std::stoull(tickets[i])));
        if (own) own_trailer_ = trailers_.back();
      }
    });
  }

  Device device() const override { return Device::cpu; }
  Transport sharing() const override { return Transport::shared; }
  std::byte* data() const override { return data_; }
  std::size_t bytes() const override { return bytes_; }
  const Channel* channel() const override { return channel_.get(); }
  std::span<const int> ranks() const override { return channel_->node_ranks(); }
  std::span<std::byte* const> bases() const override { return bases_; }

  void keep_pages_small() override {
    used_ = true;
    for (std::size_t i = 0; i < trailers_.size(); ++i) {
      madvise(bases_[i], reinterpret_cast<std::byte*>(trailers_[i]) - bases_[i], MADV_NOHUGEPAGE);
    }
  }

  bool vacant() const override {
    return std::ranges::all_of(trailers_, [&](const Trailer* peer) {
      return peer->finished_calls >= own_trailer_->finished_calls;
    });
  }

  /// Pages are taken at the first call, which would touch them anyway, so that planning stays fast.
  void acquire(Stream /*stream*/) override {
    if (!std::exchange(used_, true) && ranks().size() > 1) fault_in_huge_pages(data_, bytes_);
  }

  void enter_fence(Stream /*stream*/) override {
    std::atomic_thread_fence(std::memory_order_seq_cst);
  }
  void leave_fence(Stream stream) override { enter_fence(stream); }

  void release(Stream /*stream*/) override {
    if (own_trailer_ != nullptr) ++own_trailer_->finished_calls;
  }

  void hand_out() override {
    handed_out_ = true;
    hand_back();
  }

  void hand_back() override {
    if (handed_out_) poll_until([&] { return vacant(); });
  }

 private:
  /// More than any process can map.
  static constexpr std::size_t largest_segment = std::size_t{1} << 60;

  std::shared_ptr<Channel> channel_;
  std::size_t bytes_;
  std::byte* data_ = nullptr;
  std::vector<std::shared_ptr<void>> mappings_;
  std::vector<std::byte*> bases_;
  std::vector<Trailer*> trailers_;
  Trailer* own_trailer_ = nullptr;
  bool used_ = false;
  std::atomic<bool> handed_out_ = false;
};

}  // namespace

std::shared_ptr<Arena> make_shared_arena(const std::shared_ptr<Channel>& channel,
                                         std::size_t bytes) {
  std::string reasons;
  for (const Backing backing : {Backing::memfd, Backing::posix}) {
    try {
      return std::make_shared<SharedArena>(channel, bytes, backing);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unavailable) throw;
      reasons += concat(reasons.empty() ? "" : "; ", error.what());
    }
  }
  fail(ErrorCode::unavailable, "the ranks cannot share memory (", reasons, ")");
}

}  // namespace weft::detail
