#include "comm/discovery.hpp"

#include <array>

#include "comm/calls.hpp"

namespace weft::detail {
namespace {

/// A dissemination barrier that advances when polled. `MPI_Ibarrier` has no tag, so it would clash
/// with other threads' channels.
class PolledBarrier {
 public:
  PolledBarrier(const Channel& channel, bool& alarm) : channel_(channel), alarm_(alarm) {}

  /// The first call enters it.
  bool passed() {
    const Index size = channel_.size();
    for (; test_all(requests_); distance_ *= 2) {
      alarm_ = alarm_ || heard_;
      if (distance_ >= size) return true;
      const auto to = static_cast<int>((channel_.rank() + distance_) % size);
      const auto from = static_cast<int>((channel_.rank() + size - distance_) % size);
      const int tag = channel_.barrier_tag();
      WEFT_MPI(MPI_Irecv, &heard_, 1, MPI_BYTE, from, tag, channel_.comm(), requests_.data());
      WEFT_MPI(MPI_Isend, &alarm_, 1, MPI_BYTE, to, tag, channel_.comm(), &requests_[1]);
    }
    return false;
  }

 private:
  const Channel& channel_;
  bool& alarm_;
  bool heard_ = false;
  Index distance_ = 1;
  std::array<MPI_Request, 2> requests_{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
};

std::vector<MPI_Request> post_letters(Channel& channel, const Letters& outgoing, bool synchronous) {
  std::vector<MPI_Request> requests;
  for (const auto& [destination, letter] : outgoing) {
    const auto send = synchronous ? MPI_Issend : MPI_Isend;
    check_mpi(send(letter.data(), static_cast<int>(letter.size()), MPI_BYTE, destination,
                   channel.wildcard_tag(), channel.comm(), &requests.emplace_back()),
              synchronous ? "MPI_Issend" : "MPI_Isend");
  }
  return requests;
}

void collect_waiting_letters(Channel& channel, Letters& incoming) {
  std::string letter;
  for (;;) {
    const int source = try_receive(channel.comm(), MPI_ANY_SOURCE, channel.wildcard_tag(), letter);
    if (source < 0) return;
    incoming[source].swap(letter);
  }
}

/// `count_senders()` is collective, and runs while the letters travel.
template <class Count>
Letters deliver_counted(Channel& channel, const Letters& outgoing, Count count_senders) {
  auto requests = post_letters(channel, outgoing, false);
  const auto senders = static_cast<std::size_t>(count_senders());
  Letters incoming;
  poll_until([&] {
    if (incoming.size() < senders) collect_waiting_letters(channel, incoming);
    return incoming.size() == senders;
  });
  wait_all(requests);
  return incoming;
}

}  // namespace

Letters deliver_nbx(Channel& channel, const Letters& outgoing, bool& alarm) {
  auto requests = post_letters(channel, outgoing, true);
  PolledBarrier barrier(channel, alarm);
  Letters incoming;
  bool all_taken = false;
  poll_until([&] {
    collect_waiting_letters(channel, incoming);
    all_taken = all_taken || test_all(requests);
    return all_taken && barrier.passed();
  });
  return incoming;
}

Letters deliver_pcx(Channel& channel, const Letters& outgoing, bool& alarm) {
  MPI_Comm comm = channel.collective_comm();
  return deliver_counted(channel, outgoing, [&] {
    const Index alarm_mark = channel.size();
    std::vector<Index> marks(static_cast<std::size_t>(channel.size()), alarm ? alarm_mark : 0);
    for (const auto& letter : outgoing) ++marks[static_cast<std::size_t>(letter.first)];
    Index total = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    WEFT_MPI(MPI_Ireduce_scatter_block, marks.data(), &total, 1, MPI_INT64_T, MPI_SUM, comm,
             &request);
    wait_all({&request, 1});
    alarm = total >= alarm_mark;
    return total % alarm_mark;
  });
}

Letters deliver_rsx(Channel& channel, Counter& counter, const Letters& outgoing, bool& alarm) {
  return deliver_counted(channel, outgoing, [&] {
    std::vector<int> destinations;
    for (const auto& letter : outgoing) destinations.push_back(letter.first);
    counter.add_one_to(destinations);
    PolledBarrier barrier(channel, alarm);
    poll_until([&] { return barrier.passed(); });
    return counter.take();
  });
}

}  // namespace weft::detail
