#pragma once

#include <mpi.h>

#include <exception>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "comm/polled.hpp"
#include "comm/turn.hpp"
#include "weft/error.hpp"
#include "weft/indices.hpp"

namespace weft::detail {

class Context;
struct Handles;

/// What `work` throws, or null.
template <class Work>
std::exception_ptr exception_of(Work&& work) {
  try {
    work();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

/// Tags of its own on the private duplicate of a user's communicator. Its collectives are built
/// from tagged messages, so channels work side by side, from different threads. A channel of one
/// rank makes no MPI call. It may outlive the user's communicator and MPI itself.
///
/// Within `guard`, a rank may throw anywhere between two collectives. For that, each of them but
/// `barrier` is called by all ranks, allocates first, and then passes a `checkpoint`.
class Channel {
 public:
  /// Collective, and in the same order on all ranks of `user`. Before `MPI_Init`, only
  /// `MPI_COMM_SELF` is accepted.
  explicit Channel(MPI_Comm user);
  Channel(Channel&& other) noexcept;
  ~Channel();

  /// Collective. Runs `work(channel)` within `guard`, on a new channel in a `shared_ptr`.
  template <class Work>
  static void open(MPI_Comm user, Work&& work) {
    const std::shared_ptr<Channel> channel = share(user);
    channel->guard([&] { work(channel); });
  }

  /// Runs collective work. If it throws on some rank, the others are called off at their next
  /// collective, and all throw as from `agree`. Guards of one channel do not nest.
  template <class Work>
  void guard(Work&& work) {
    const Turn turn(size());
    mismatched_ = false;
    leave_guard(exception_of([&] {
      try {
        work();
      } catch (const CalledOff&) {
        return;
      }
    }));
  }
  /// Returns only if no rank has thrown. It must directly precede what cannot be called off: plain
  /// messages, and the collectives of MPI or another library.
  void checkpoint() { maximum({}); }
  /// For a rank that has dropped out in the middle of an exchange. Messages may still be under way,
  /// so the channel refuses further use, and its tags are never given out again.
  void break_off() { broken_ = size() > 1; }

  int rank() const;
  int size() const;
  /// The ranks on this node, this one included, ascending. `WEFT_RANKS_PER_NODE` cuts a node
  /// into groups, which then count as nodes.
  std::span<const int> node_ranks() const { return node_ranks_; }
  /// The same, but uncut: the ranks that share this machine's cores, memory and GPUs.
  std::span<const int> machine_ranks() const;
  bool single_node() const { return static_cast<int>(node_ranks().size()) == size(); }
  /// The extents of the user's Cartesian topology, if any.
  const Indices& cartesian_grid() const;
  /// Whether both have the same processes in the same order.
  bool congruent(const Channel& other) const;

  /// The private communicator, which returns errors, and a tag free for a transport's messages.
  MPI_Comm comm() const;
  int data_tag() const { return first_tag_ + 1; }
  /// For messages that are received from any source.
  int wildcard_tag() const { return first_tag_ + 2; }
  /// For the steps of a barrier that runs beside other messages.
  int barrier_tag() const { return first_tag_ + 3; }
  /// Collective the first time. For MPI's own collectives, which have no tags: where threads may
  /// call MPI at once, it belongs to this channel alone.
  MPI_Comm collective_comm();

  /// Returns if no rank passes an error, and otherwise throws the lowest such rank's on all ranks,
  /// as an `Error` that names that rank unless all failed. It is a barrier, and allocates nothing
  /// when all is well.
  void agree(const std::exception_ptr& error) { agree(error, true); }
  /// The same for a fault that a rank finds in what others gave, so its own number is left out.
  void agree_on_finding(const std::exception_ptr& error) { agree(error, false); }
  /// Among `ranks`, which are ascending and include this one. It cannot be called off.
  void barrier(std::span<const int> ranks);
  /// In place, over all ranks. Sums wrap around.
  void maximum(std::span<Index> values);
  void sum(std::span<Index> values);
  void broadcast(std::string& text, int root);
  /// One string from each of `ranks`, which are ascending and include this one.
  std::vector<std::string> gather_all(const std::string& mine, std::span<const int> ranks);
  /// Sends `outgoing[i]` to `to[i]`, and returns one string from each of `from`.
  std::vector<std::string> swap(std::span<const int> to, std::span<const std::string> outgoing,
                                std::span<const int> from);

  /// The first halves of `barrier` and `maximum`. Once the reduction is complete, `result_of` gives
  /// its values or, unless it is `unanimous`, throws as `maximum` would.
  void begin_barrier(Barrier& barrier, std::span<const int> ranks);
  void begin_maximum(Reduction& reduction, std::span<const Index> values, bool in_order);
  static bool unanimous(const Reduction& reduction) { return reduction.states() == working; }
  std::span<const Index> result_of(const Reduction& reduction);
  /// In place of `begin_maximum`: throws `error` at once, and `result_of` throws it on the other
  /// ranks. It returns, and has sent nothing, only if it has no memory for the messages.
  void object(const std::exception_ptr& error);

  /// Runs local work that may throw, and then agrees on the outcome.
  template <class Work>
  void collectively(Work&& work) {
    agree(exception_of(work));
  }

 private:
  /// No `std::exception`, so that no fallback catches it.
  struct CalledOff {};
  /// Where a rank stands in its guard. Every reduction joins those of all ranks.
  enum State : unsigned { working = 1, finished = 2, failed = 4 };

  static std::shared_ptr<Channel> share(MPI_Comm user);
  void leave_guard(const std::exception_ptr& error);
  unsigned compare_states(State own);
  void check_same_channel(Index states);
  void reduce(std::span<Index> values, Reduction::Combine combine);
  Circle circle() const;
  /// `foreign` is the code for an exception that is neither Weft's nor a lack of memory.
  void agree(const std::exception_ptr& error, bool name_rank,
             ErrorCode foreign = ErrorCode::callback);
  /// The root's bytes, into room of the same size. It cannot be called off.
  void spread(std::span<char> bytes, int root);
  void cut_node();
  void claim_tags();

  std::shared_ptr<Context> context_;
  std::shared_ptr<Handles> own_comm_;
  std::span<const int> node_ranks_;
  bool concurrent_ = false;
  bool broken_ = false;
  /// The latest reduction met another channel's, so the other ranks will not join the next.
  bool mismatched_ = false;
  int first_tag_ = 0;
};

/// Collective. Refuses, naming the first item that differs, unless all ranks give the same text.
void check_agreement(Channel& channel, const std::string& description);

}  // namespace weft::detail
