// The collectives of a channel. They share one tag, on which MPI keeps each pair's messages in
// order. All reductions send the same pattern of messages, so any two of them can meet.

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cstdint>
#include <cstring>

#include "base/fail.hpp"
#include "comm/calls.hpp"
#include "comm/channel.hpp"
#include "comm/context.hpp"

namespace weft::detail {
namespace {

struct Line {
  MPI_Comm comm;
  int tag;

  void signal(int to, int from) const {
    std::array<MPI_Request, 2> requests{};
    WEFT_MPI(MPI_Irecv, nullptr, 0, MPI_BYTE, from, tag, comm, requests.data());
    requests[1] = post(to, {});
    wait_all(requests);
  }

  MPI_Request post(int to, std::span<const char> bytes) const {
    MPI_Request request = MPI_REQUEST_NULL;
    WEFT_MPI(MPI_Isend, bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, to, tag, comm,
             &request);
    return request;
  }

  std::size_t take(int from, std::span<char> room) const { return receive(comm, from, tag, room); }
};

constexpr std::size_t reduction_block = 64;
/// The states of the ranks that were heard so far, then the values, and room for a mark.
using Ballot = std::array<Index, 2 + reduction_block>;

/// Among the states: some ranks are in a reduction of another channel.
constexpr Index mismatched = 8;

/// The messages of one reduction. Ranks that call different plans would wait for each other for
/// ever, so a rank that has waited long takes its peer's ballot from the other channel. That would
/// be wrong if another thread could still answer it, so it happens only between ranks that have one
/// calling thread. These mark their ballots by an extra byte, which a probe can see.
class BallotLine {
 public:
  explicit BallotLine(Line line) : line_(line) {}

  /// Either peer may be `MPI_PROC_NULL`.
  void shift(int to, std::span<const Index> outgoing, int from, Ballot& room) {
    std::array<MPI_Request, 2> requests{};
    const std::size_t mark = Turn::only_caller() ? 1 : 0;
    WEFT_MPI(MPI_Irecv, room.data(), sizeof room, MPI_BYTE, from, line_.tag, line_.comm,
             requests.data());
    requests[1] = line_.post(
        to, {reinterpret_cast<const char*>(outgoing.data()), outgoing.size_bytes() + mark});
    poll_until([&] {
      if (test_all(requests)) return true;
      if (mark != 0 && overdue()) take_stray(from, requests[0], room);
      return false;
    });
  }

 private:
  using Clock = std::chrono::steady_clock;
  /// Long enough for a thread that has not called yet to start.
  static constexpr std::chrono::seconds patience{2};

  bool overdue() {
    // Most waits end without a look at the clock.
    constexpr unsigned polls_between_looks = 128;
    if (++polls_ % polls_between_looks != 0) return false;
    if (deadline_ == Clock::time_point()) deadline_ = Clock::now() + patience;
    return Clock::now() > deadline_ && Turn::only_caller();
  }

  void take_stray(int from, MPI_Request& receipt, Ballot& room) const {
    if (from == MPI_PROC_NULL || receipt == MPI_REQUEST_NULL) return;
    int found = 0;
    MPI_Status stray;
    WEFT_MPI(MPI_Iprobe, from, MPI_ANY_TAG, line_.comm, &found, &stray);
    if (found == 0 || stray.MPI_TAG % Context::tags_per_slot != 0) return;
    int bytes = 0;
    WEFT_MPI(MPI_Get_count, &stray, MPI_BYTE, &bytes);
    if (bytes % sizeof(Index) != 1) return;
    // If the awaited ballot has come after all, the peer is merely one call ahead.
    int cancelled = 0;
    MPI_Status awaited;
    WEFT_MPI(MPI_Cancel, &receipt);
    WEFT_MPI(MPI_Wait, &receipt, &awaited);
    WEFT_MPI(MPI_Test_cancelled, &awaited, &cancelled);
    if (cancelled == 0) return;
    receive(line_.comm, from, stray.MPI_TAG, {reinterpret_cast<char*>(room.data()), sizeof room});
    room[0] |= mismatched;
  }

  Line line_;
  unsigned polls_ = 0;
  Clock::time_point deadline_;
};

/// Recursive doubling over a power of two of the ranks, each of which may stand in for one more.
/// The values mean nothing unless all ranks have the same state.
void reduce_ballot(BallotLine line, int rank, int size, Ballot& ballot, std::size_t count,
                   Index (*combine)(Index, Index)) {
  const int core = static_cast<int>(std::bit_floor(static_cast<unsigned>(size)));
  const std::span<const Index> outgoing(ballot.data(), 1 + count);
  ballot[1 + count] = 0;
  Ballot incoming;
  const auto merge = [&](int to, int from) {
    line.shift(to, outgoing, from, incoming);
    for (std::size_t i = 1; i <= count && incoming[0] == ballot[0]; ++i) {
      ballot[i] = combine(ballot[i], incoming[i]);
    }
    ballot[0] |= incoming[0];
  };
  if (rank >= core) {
    line.shift(rank - core, outgoing, rank - core, incoming);
    std::copy_n(incoming.begin(), incoming[0] == ballot[0] ? 1 + count : 1, ballot.begin());
    return;
  }
  const bool stands_in = rank + core < size;
  if (stands_in) merge(MPI_PROC_NULL, rank + core);
  for (int bit = 1; bit < core; bit *= 2) merge(rank ^ bit, rank ^ bit);
  if (stands_in) line.shift(rank + core, outgoing, MPI_PROC_NULL, incoming);
}

/// A binomial tree over `count` members, of which member 0 has the bytes.
template <class RankOf>
void spread_down(const Line& line, int member, int count, RankOf rank_of, std::span<char> bytes) {
  const int parent_bit = static_cast<int>(std::bit_floor(static_cast<unsigned>(member)));
  if (member != 0) line.take(rank_of(member - parent_bit), bytes);
  std::array<MPI_Request, 32> requests{};
  std::size_t posted = 0;
  for (int bit = std::max(1, 2 * parent_bit); bit < count - member; bit *= 2) {
    requests[posted++] = line.post(rank_of(member + bit), bytes);
  }
  wait_all({requests.data(), posted});
}

int place_among(std::span<const int> ranks, int rank) {
  return static_cast<int>(std::lower_bound(ranks.begin(), ranks.end(), rank) - ranks.begin());
}

/// Collective. It lets each rank make room before any text is under way.
std::size_t longest_of_all(Channel& channel, std::size_t own) {
  auto longest = static_cast<Index>(own);
  channel.maximum({&longest, 1});
  return static_cast<std::size_t>(longest);
}

}  // namespace

void Channel::check_same_channel(Index states) {
  mismatched_ = (states & mismatched) != 0;
  if (!mismatched_) return;
  // A rank that went on at once might answer an old ballot with that of its next call. The tag is
  // the one for barriers in slot 0, which no channel keeps.
  const Line line{comm(), barrier_tag() - first_tag_};
  for (Index distance = 1; distance < size(); distance *= 2) {
    line.signal(static_cast<int>((rank() + distance) % size()),
                static_cast<int>((rank() - distance + size()) % size()));
  }
  refuse("the ranks disagree: they call different plans of one communicator");
}

unsigned Channel::compare_states(State own) {
  Ballot ballot{own};
  if (size() > 1) {
    reduce_ballot(BallotLine({comm(), first_tag_}), rank(), size(), ballot, 0, nullptr);
  }
  check_same_channel(ballot[0]);
  return static_cast<unsigned>(ballot[0]);
}

void Channel::reduce(std::span<Index> values, Index (*combine)(Index, Index)) {
  if (size() == 1) return;
  do {
    const std::size_t count = std::min(reduction_block, values.size());
    Ballot ballot;
    ballot[0] = working;
    std::copy_n(values.begin(), count, ballot.begin() + 1);
    reduce_ballot(BallotLine({comm(), first_tag_}), rank(), size(), ballot, count, combine);
    check_same_channel(ballot[0]);
    if (ballot[0] != working) throw CalledOff();
    std::copy_n(ballot.begin() + 1, count, values.begin());
    values = values.subspan(count);
  } while (!values.empty());
}

void Channel::maximum(std::span<Index> values) {
  reduce(values, [](Index a, Index b) { return std::max(a, b); });
}

void Channel::sum(std::span<Index> values) {
  reduce(values, [](Index a, Index b) {
    return static_cast<Index>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
  });
}

void Channel::barrier(std::span<const int> ranks) {
  const std::size_t count = ranks.size();
  const auto place = static_cast<std::size_t>(place_among(ranks, rank()));
  for (std::size_t distance = 1; distance < count; distance *= 2) {
    Line{comm(), first_tag_}.signal(ranks[(place + distance) % count],
                                    ranks[(place + count - distance) % count]);
  }
}

void Channel::spread(std::span<char> bytes, int root) {
  spread_down(
      {comm(), first_tag_}, (rank() - root + size()) % size(), size(),
      [&](int member) { return (member + root) % size(); }, bytes);
}

void Channel::broadcast(std::string& text, int root) {
  text.resize(longest_of_all(*this, rank() == root ? text.size() : 0));
  checkpoint();
  spread(text, root);
}

std::vector<std::string> Channel::gather_all(const std::string& mine, std::span<const int> ranks) {
  // Each rank has a slot with the length of its text, and then room for the longest.
  std::size_t length = 0;
  const std::size_t slot = sizeof length + longest_of_all(*this, mine.size());
  std::string slots(ranks.size() * slot, '\0');
  checkpoint();
  const Line line{comm(), first_tag_};
  if (rank() == ranks[0]) {
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      const std::span room = std::span(slots).subspan(i * slot, slot).subspan(sizeof length);
      length = i == 0 ? mine.copy(room.data(), room.size()) : line.take(ranks[i], room);
      std::memcpy(&slots[i * slot], &length, sizeof length);
    }
  } else {
    MPI_Request request = line.post(ranks[0], mine);
    wait_all({&request, 1});
  }
  spread_down(
      line, place_among(ranks, rank()), static_cast<int>(ranks.size()),
      [&](int member) { return ranks[static_cast<std::size_t>(member)]; }, slots);

  std::vector<std::string> texts;
  for (std::size_t start = 0; start < slots.size(); start += slot) {
    std::memcpy(&length, &slots[start], sizeof length);
    texts.push_back(slots.substr(start + sizeof length, length));
  }
  return texts;
}

std::vector<std::string> Channel::swap(std::span<const int> to,
                                       std::span<const std::string> outgoing,
                                       std::span<const int> from) {
  std::size_t longest = 0;
  for (const std::string& text : outgoing) longest = std::max(longest, text.size());
  std::vector incoming(from.size(), std::string(longest_of_all(*this, longest), '\0'));
  std::vector<MPI_Request> requests;
  requests.reserve(to.size());
  checkpoint();
  const Line line{comm(), first_tag_};
  std::string_view own;
  for (std::size_t i = 0; i < to.size(); ++i) {
    if (to[i] == rank()) {
      own = outgoing[i];
    } else {
      requests.push_back(line.post(to[i], outgoing[i]));
    }
  }
  for (std::size_t i = 0; i < from.size(); ++i) {
    std::string& text = incoming[i];
    text.resize(from[i] == rank() ? own.copy(text.data(), text.size()) : line.take(from[i], text));
  }
  wait_all(requests);
  return incoming;
}

}  // namespace weft::detail
