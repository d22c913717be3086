// The collectives of a channel. They share one tag, on which MPI keeps each pair's messages in
// order.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "base/fail.hpp"
#include "comm/calls.hpp"
#include "comm/channel.hpp"
#include "comm/started_call.hpp"

namespace weft::detail {
namespace {

struct Line {
  MPI_Comm comm;
  int tag;

  MPI_Request post(int to, std::span<const char> bytes) const {
    MPI_Request request = MPI_REQUEST_NULL;
    WEFT_MPI(MPI_Isend, bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, to, tag, comm,
             &request);
    return request;
  }

  std::size_t take(int from, std::span<char> room) const { return receive(comm, from, tag, room); }
};

Index larger(Index a, Index b) { return std::max(a, b); }

template <class Collective>
void wait_for(Collective& collective) {
  poll_until([&] { return collective.test(); });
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

Circle Channel::circle() const {
  return {size() > 1 ? comm() : MPI_COMM_NULL, first_tag_, rank(), size()};
}

void Channel::check_same_channel(Index states) {
  mismatched_ = (states & Reduction::mismatched) != 0;
  if (mismatched_) refuse("the ranks disagree: they call different plans of one communicator");
}

unsigned Channel::compare_states(State own) {
  if (size() == 1) return own;
  StartedCall::let_all_pass();
  Reduction reduction;
  reduction.begin(circle(), own, {}, nullptr);
  wait_for(reduction);
  check_same_channel(reduction.states());
  return static_cast<unsigned>(reduction.states());
}

std::span<const Index> Channel::result_of(const Reduction& reduction) {
  check_same_channel(reduction.states());
  if ((reduction.states() & Reduction::objected) != 0) throw reduction.objection();
  if (!unanimous(reduction)) throw CalledOff();
  return reduction.values();
}

void Channel::reduce(std::span<Index> values, Reduction::Combine combine) {
  if (size() == 1) return;
  StartedCall::let_all_pass();
  do {
    const std::size_t count = std::min(Reduction::most_values, values.size());
    Reduction reduction;
    reduction.begin(circle(), working, values.first(count), combine);
    wait_for(reduction);
    std::ranges::copy(result_of(reduction), values.begin());
    values = values.subspan(count);
  } while (!values.empty());
}

void Channel::maximum(std::span<Index> values) { reduce(values, larger); }

void Channel::begin_maximum(Reduction& reduction, std::span<const Index> values, bool in_order) {
  reduction.begin(circle(), working, values, larger, in_order);
}

void Channel::sum(std::span<Index> values) {
  reduce(values, [](Index a, Index b) {
    return static_cast<Index>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
  });
}

void Channel::begin_barrier(Barrier& barrier, std::span<const int> ranks) {
  barrier.begin(circle(), ranks);
}

void Channel::barrier(std::span<const int> ranks) {
  Barrier barrier;
  begin_barrier(barrier, ranks);
  wait_for(barrier);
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
