// The collectives of a channel. They share one tag, on which MPI keeps each pair's messages in
// order.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "comm/calls.hpp"
#include "comm/channel.hpp"

namespace weft::detail {
namespace {

struct Line {
  MPI_Comm comm;
  int tag;

  /// Either peer may be `MPI_PROC_NULL`.
  void shift(int to, const Index* outgoing, int from, Index* incoming, int count) const {
    std::array<MPI_Request, 2> requests{};
    WEFT_MPI(MPI_Irecv, incoming, count, MPI_INT64_T, from, tag, comm, requests.data());
    WEFT_MPI(MPI_Isend, outgoing, count, MPI_INT64_T, to, tag, comm, &requests[1]);
    wait_all(requests);
  }

  MPI_Request post(int to, const std::string& text) const {
    MPI_Request request = MPI_REQUEST_NULL;
    WEFT_MPI(MPI_Isend, text.data(), static_cast<int>(text.size()), MPI_BYTE, to, tag, comm,
             &request);
    return request;
  }

  std::string receive(int from) const {
    std::string text;
    poll_until([&] { return try_receive(comm, from, tag, text) >= 0; });
    return text;
  }
};

constexpr std::size_t reduction_block = 64;

/// Recursive doubling over a power of two of the ranks, each of which may stand in for one more.
template <class Combine>
void reduce_block(const Line& line, int rank, int size, std::span<Index> values, Combine combine) {
  const int count = static_cast<int>(values.size());
  const int core = static_cast<int>(std::bit_floor(static_cast<unsigned>(size)));
  std::array<Index, reduction_block> incoming;
  const auto merge = [&](int to, int from) {
    line.shift(to, values.data(), from, incoming.data(), count);
    std::transform(values.begin(), values.end(), incoming.begin(), values.begin(), combine);
  };
  if (rank >= core) {
    line.shift(rank - core, values.data(), rank - core, incoming.data(), count);
    std::copy_n(incoming.begin(), count, values.begin());
    return;
  }
  const bool stands_in = rank + core < size;
  if (stands_in) merge(MPI_PROC_NULL, rank + core);
  for (int bit = 1; bit < core; bit *= 2) merge(rank ^ bit, rank ^ bit);
  if (stands_in) line.shift(rank + core, values.data(), MPI_PROC_NULL, incoming.data(), count);
}

template <class Combine>
void reduce_all(const Channel& channel, int tag, std::span<Index> values, Combine combine) {
  if (channel.size() == 1) return;
  for (std::size_t first = 0; first < values.size(); first += reduction_block) {
    reduce_block({channel.comm(), tag}, channel.rank(), channel.size(),
                 values.subspan(first, std::min(reduction_block, values.size() - first)), combine);
  }
}

/// A binomial tree over `count` members, of which member 0 has the text.
template <class RankOf>
void spread_text(const Line& line, int member, int count, RankOf rank_of, std::string& text) {
  const int parent_bit = static_cast<int>(std::bit_floor(static_cast<unsigned>(member)));
  if (member != 0) text = line.receive(rank_of(member - parent_bit));
  std::array<MPI_Request, 32> requests{};
  std::size_t posted = 0;
  for (int bit = std::max(1, 2 * parent_bit); bit < count - member; bit *= 2) {
    requests[posted++] = line.post(rank_of(member + bit), text);
  }
  wait_all({requests.data(), posted});
}

int place_among(std::span<const int> ranks, int rank) {
  return static_cast<int>(std::lower_bound(ranks.begin(), ranks.end(), rank) - ranks.begin());
}

}  // namespace

void Channel::maximum(std::span<Index> values) {
  reduce_all(*this, first_tag_, values, [](Index a, Index b) { return std::max(a, b); });
}

void Channel::sum(std::span<Index> values) {
  reduce_all(*this, first_tag_, values, [](Index a, Index b) {
    return static_cast<Index>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
  });
}

void Channel::barrier(std::span<const int> ranks) {
  const std::size_t count = ranks.size();
  const auto place = static_cast<std::size_t>(place_among(ranks, rank()));
  for (std::size_t distance = 1; distance < count; distance *= 2) {
    Line{comm(), first_tag_}.shift(ranks[(place + distance) % count], nullptr,
                                   ranks[(place + count - distance) % count], nullptr, 0);
  }
}

void Channel::broadcast(std::string& text, int root) {
  spread_text(
      {comm(), first_tag_}, (rank() - root + size()) % size(), size(),
      [&](int member) { return (member + root) % size(); }, text);
}

std::vector<std::string> Channel::gather_all(const std::string& mine, std::span<const int> ranks) {
  const Line line{comm(), first_tag_};
  std::string joined;
  if (rank() == ranks[0]) {
    for (const int member : ranks) {
      const std::string text = member == rank() ? mine : line.receive(member);
      joined += std::to_string(text.size()) + ':' + text;
    }
  } else {
    MPI_Request request = line.post(ranks[0], mine);
    wait_all({&request, 1});
  }
  spread_text(
      line, place_among(ranks, rank()), static_cast<int>(ranks.size()),
      [&](int member) { return ranks[static_cast<std::size_t>(member)]; }, joined);

  std::vector<std::string> texts;
  for (std::size_t start = 0; start < joined.size();) {
    const std::size_t colon = joined.find(':', start);
    texts.push_back(joined.substr(colon + 1, std::stoul(joined.substr(start, colon - start))));
    start = colon + 1 + texts.back().size();
  }
  return texts;
}

std::vector<std::string> Channel::swap(std::span<const int> to,
                                       std::span<const std::string> outgoing,
                                       std::span<const int> from) {
  const Line line{comm(), first_tag_};
  std::vector<MPI_Request> requests;
  std::string own;
  for (std::size_t i = 0; i < to.size(); ++i) {
    if (to[i] == rank()) {
      own = outgoing[i];
    } else {
      requests.push_back(line.post(to[i], outgoing[i]));
    }
  }
  std::vector<std::string> incoming;
  for (const int source : from) incoming.push_back(source == rank() ? own : line.receive(source));
  wait_all(requests);
  return incoming;
}

}  // namespace weft::detail
