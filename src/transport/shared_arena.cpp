#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/fail.hpp"
#include "transport/host.hpp"
#include "transport/segment.hpp"
#include "weft/memory.hpp"

namespace weft::detail {
namespace {

class SharedArena final : public Arena {
 public:
  /// Collective.
  SharedArena(std::shared_ptr<Channel> channel, std::size_t bytes, Backing backing)
      : channel_(std::move(channel)), bytes_(bytes) {
    const bool alone = ranks().size() == 1;
    std::optional<Segment> segment;
    channel_->collectively([&] {
      if (!alone) segment.emplace(backing, bytes);
    });
    const auto tickets = channel_->gather_all(segment ? segment->ticket() : "", ranks());
    channel_->collectively([&] {
      for (std::size_t i = 0; i < tickets.size(); ++i) {
        const bool own = ranks()[i] == channel_->rank();
        mappings_.push_back(alone ? allocate(bytes)
                            : own ? segment->map()
                                  : map_segment(tickets[i]));
        bases_.push_back(static_cast<std::byte*>(mappings_.back().get()));
        if (own) data_ = bases_.back();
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

  /// Pages are taken at the first call, which would touch them anyway, so that planning stays fast.
  void acquire(Stream /*stream*/) override {
    if (!std::exchange(used_, true) && ranks().size() > 1) fault_in_huge_pages(data_, bytes_);
  }

  void fence(Stream /*stream*/) override {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    channel_->barrier(ranks());
    std::atomic_thread_fence(std::memory_order_seq_cst);
  }

 private:
  std::shared_ptr<Channel> channel_;
  std::size_t bytes_;
  std::byte* data_ = nullptr;
  bool used_ = false;
  std::vector<std::shared_ptr<void>> mappings_;
  std::vector<std::byte*> bases_;
};

/// The kernel grants a memory file of any size, and kills the process that touches too much of it.
void check_machine_holds(Channel& channel, std::size_t bytes) {
  const auto sizes = channel.gather_all(std::to_string(bytes), channel.machine_ranks());
  channel.collectively([&] {
    const auto memory = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    std::size_t total = 0;
    for (const std::string& size : sizes)
      total += std::min<std::size_t>(std::stoull(size), memory + 1);
    if (total > memory) {
      fail(ErrorCode::out_of_memory, "the workspaces of this machine's ranks (", bytes,
           " bytes on this one) exceed its ", memory, " bytes of memory");
    }
  });
}

}  // namespace

std::shared_ptr<Arena> make_shared_arena(const std::shared_ptr<Channel>& channel,
                                         std::size_t bytes) {
  check_machine_holds(*channel, bytes);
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
