#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "comm/channel.hpp"
#include "program/program.hpp"
#include "program/runner.hpp"

namespace weft::detail {

/// A rank's workspace, and its view of the workspaces that it can address. Destruction is not
/// collective, and is safe while peers still run.
class Arena {
 public:
  virtual ~Arena() = default;

  virtual Device device() const = 0;
  /// `shared`, `ipc` or `nvshmem`, or `automatic` for memory that no peer can address.
  virtual Transport sharing() const = 0;
  virtual std::byte* data() const = 0;
  virtual std::size_t bytes() const = 0;
  /// The channel that it was made on; null where `sharing()` is `automatic`.
  virtual const Channel* channel() const { return nullptr; }
  /// The mapped ranks, this one included, ascending, and their bases. All ranks of such a group
  /// have the same list. Both are empty where `sharing()` is `automatic`.
  virtual std::span<const int> ranks() const { return {}; }
  virtual std::span<std::byte* const> bases() const { return {}; }

  /// Before its first use. A peer that reads a part of a huge page has all of it resident.
  virtual void keep_pages_small() {}
  /// Whether the peers have left the previous call, as far as they use this rank's memory.
  virtual bool vacant() const { return true; }
  /// A call that uses the arena is `acquire`, fences and other work, `release`, on all ranks. One
  /// that is refused may end after `acquire`. That needs a vacant arena, and orders the call after
  /// every use of this rank's memory by the previous call, on any rank and stream.
  virtual void acquire(Stream /*stream*/) {}
  virtual void release(Stream /*stream*/) {}
  /// A fence is these two, with a host barrier among the mapped ranks between them.
  virtual void enter_fence(Stream /*stream*/) {}
  virtual void leave_fence(Stream /*stream*/) {}
  /// Not collective. The caller is about to use the memory between calls; see `Workspace::data`.
  virtual void hand_out() {}
  /// After `release`: waits until memory that was handed out is the caller's again.
  virtual void hand_back() {}
};

/// One exchange, ready to run. No call allocates. On a GPU, `start` takes what the stream has
/// produced so far, and work queued after `finish` sees what arrived.
class Messenger {
 public:
  virtual ~Messenger() = default;
  virtual void start(const Addresses& addresses) = 0;
  /// Called between stages, and between their tiles, while the exchange is under way. Returns
  /// whether `finish` would return at once.
  virtual bool progress() { return true; }
  virtual void finish(const Addresses& addresses) = 0;
  virtual std::string describe() const = 0;
};

/// One transport on one device. Its functions are collective, and give the same outcome on all
/// ranks. `ErrorCode::unavailable` lets a plan move on to the next entry.
struct TransportEntry {
  Transport name;
  Device device;
  /// The `Arena::sharing()` that it needs; with `automatic` any arena will do.
  Transport sharing;
  /// Whether stages read the arenas of the node's other ranks in place. Messages do the rest.
  bool direct;
  /// What carries the messages, for the report.
  Transport network;
  bool pipelined;
  /// Why it cannot be used on this channel, or nothing.
  std::optional<std::string> (*obstacle)(Channel& channel);
  /// `bytes` may be 0 and differ between ranks.
  std::shared_ptr<Arena> (*make_arena)(const std::shared_ptr<Channel>& channel, std::size_t bytes);
  /// One messenger for each exchange of a program. They keep the channel and the arena alive, and
  /// copy what they need of the exchanges.
  std::vector<std::unique_ptr<Messenger>> (*make_messengers)(
      const std::shared_ptr<Channel>& channel, const std::shared_ptr<Arena>& arena,
      std::span<const Exchange> exchanges);
  /// Its messages are lists of pieces, so stages need not pack them.
  bool describes_pieces = false;
};

/// The transports of this build, each device's in order of preference.
std::span<const TransportEntry> transports();

/// The caller's memory as an arena that no peer can address. `owner` may keep it alive.
std::shared_ptr<Arena> wrap_arena(void* data, std::size_t bytes, Device device,
                                  std::shared_ptr<void> owner = nullptr);

}  // namespace weft::detail
