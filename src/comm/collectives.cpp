// The collectives of a channel. They share one tag, on which MPI keeps each pair's messages in
// order. All reductions send the same pattern of messages, so any two of them can meet.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "comm/calls.hpp"
#include "comm/channel.hpp"

namespace weft::detail {
namespace {

struct Line {
  MPI_Comm comm;
  int tag;

  /// Either peer may be `MPI_PROC_NULL`.
  void shift(int to, std::span<const Index> outgoing, int from, std::span<Index> room) const {
    std::array<MPI_Request, 2> requests{};
    WEFT_MPI(MPI_Irecv, room.data(), static_cast<int>(room.size()), MPI_INT64_T, from, tag, comm,
             requests.data());
    WEFT_MPI(MPI_Isend, outgoing.data(), static_cast<int>(outgoing.size()), MPI_INT64_T, to, tag,
             comm, &requests[1]);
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
/// The states of the ranks that were heard so far, and then the values.
using Ballot = std::array<Index, 1 + reduction_block>;

/// Recursive doubling over a power of two of the ranks, each of which may stand in for one more.
/// The values mean nothing unless all ranks have the same state.
void reduce_ballot(const Line& line, int rank, int size, Ballot& ballot, std::size_t count,
                   Index (*combine)(Index, Index)) {
  const int core = static_cast<int>(std::bit_floor(static_cast<unsigned>(size)));
  const std::span<const Index> outgoing(ballot.data(), 1 + count);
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
  if (stands_in) line.shift(rank + core, outgoing, MPI_PROC_NULL, {});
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

unsigned Channel::compare_states(State own) {
  Ballot ballot{own};
  if (size() > 1) reduce_ballot({comm(), first_tag_}, rank(), size(), ballot, 0, nullptr);
  return static_cast<unsigned>(ballot[0]);
}

void Channel::reduce(std::span<Index> values, Index (*combine)(Index, Index)) {
  if (size() == 1) return;
  do {
    const std::size_t count = std::min(reduction_block, values.size());
    Ballot ballot;
    ballot[0] = working;
    std::copy_n(values.begin(), count, ballot.begin() + 1);
    reduce_ballot({comm(), first_tag_}, rank(), size(), ballot, count, combine);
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
    Line{comm(), first_tag_}.shift(ranks[(place + distance) % count], {},
                                   ranks[(place + count - distance) % count], {});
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
