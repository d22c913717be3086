#include "comm/sparse/discovery.hpp"

#include <array>
#include <mutex>

#include "comm/calls.hpp"

// A letter ends with its first fragment that is not full.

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

/// Whether a message has come, and then its source and length.
bool probe(const Channel& channel, int& source, int& bytes) {
  int found = 0;
  MPI_Status status;
  WEFT_MPI(MPI_Iprobe, source, channel.wildcard_tag(), channel.comm(), &found, &status);
  if (found == 0) return false;
  source = status.MPI_SOURCE;
  WEFT_MPI(MPI_Get_count, &status, MPI_BYTE, &bytes);
  return true;
}

void take_fragment(const Channel& channel, int source, std::size_t bytes, Mail& mail) {
  std::span<char> room;
  const auto make_room = [&] {
    std::string& letter = mail.incoming[source];
    letter.resize(letter.size() + bytes);
    room = std::span(letter).last(bytes);
  };
  mail.lost = mail.lost || exception_of(make_room);
  if (mail.lost) return discard_fragment(channel.comm(), source, channel.wildcard_tag());
  receive(channel.comm(), source, channel.wildcard_tag(), room);
}

}  // namespace

void discard_fragment(MPI_Comm comm, int source, int tag) {
  static std::mutex mutex;
  static std::array<char, fragment_bytes> sink;
  const std::lock_guard lock(mutex);
  receive(comm, source, tag, sink);
}

Discovery::Discovery(Channel& channel, SparseAlgorithm algorithm)
    : channel_(channel), algorithm_(algorithm) {
  if (channel.size() == 1) return;
  if (algorithm == SparseAlgorithm::rsx) counter_.emplace(channel);
  if (algorithm != SparseAlgorithm::pcx) return;
  marks_.resize(static_cast<std::size_t>(channel.size()));
  channel.collective_comm();
}

void Discovery::prepare(Mail& mail) const {
  mail.incoming.insert(mail.outgoing.extract(channel_.rank()));
  mail.destinations.reserve(mail.outgoing.size());
  std::size_t fragments = 0;
  for (const auto& [destination, letter] : mail.outgoing) {
    mail.destinations.push_back(destination);
    fragments += letter.size() / fragment_bytes + 1;
  }
  mail.sends.reserve(fragments);
}

void Discovery::deliver(Mail& mail) {
  if (channel_.size() == 1) return;
  post(mail);
  if (algorithm_ == SparseAlgorithm::nbx) {
    PolledBarrier barrier(channel_, mail.alarm);
    bool all_taken = false;
    return poll_until([&] {
      collect(mail);
      all_taken = all_taken || test_all(mail.sends);
      return all_taken && barrier.passed();
    });
  }
  std::size_t awaited = count_senders(mail);
  poll_until([&] { return awaited == 0 || (awaited -= collect(mail)) == 0; });
  wait_all(mail.sends);
}

void Discovery::post(Mail& mail) {
  const bool synchronous = algorithm_ == SparseAlgorithm::nbx;
  const auto send = synchronous ? MPI_Issend : MPI_Isend;
  for (const auto& [destination, letter] : mail.outgoing) {
    for (std::size_t offset = 0; offset <= letter.size(); offset += fragment_bytes) {
      const auto count = static_cast<int>(std::min(fragment_bytes, letter.size() - offset));
      check_mpi(send(letter.data() + offset, count, MPI_BYTE, destination, channel_.wildcard_tag(),
                     channel_.comm(), &mail.sends.emplace_back()),
                synchronous ? "MPI_Issend" : "MPI_Isend");
    }
  }
}

std::size_t Discovery::collect(Mail& mail) {
  std::size_t letters = 0;
  int bytes = 0;
  for (int source = MPI_ANY_SOURCE; probe(channel_, source, bytes); source = MPI_ANY_SOURCE) {
    take_fragment(channel_, source, static_cast<std::size_t>(bytes), mail);
    if (static_cast<std::size_t>(bytes) < fragment_bytes) ++letters;
  }
  return letters;
}

std::size_t Discovery::count_senders(Mail& mail) {
  if (counter_) {
    counter_->add_one_to(mail.destinations);
    PolledBarrier barrier(channel_, mail.alarm);
    poll_until([&] { return barrier.passed(); });
    return static_cast<std::size_t>(counter_->take());
  }
  const Index alarm_mark = channel_.size();
  std::fill(marks_.begin(), marks_.end(), mail.alarm ? alarm_mark : 0);
  for (const int destination : mail.destinations) ++marks_[static_cast<std::size_t>(destination)];
  Index total = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  WEFT_MPI(MPI_Ireduce_scatter_block, marks_.data(), &total, 1, MPI_INT64_T, MPI_SUM,
           channel_.collective_comm(), &request);
  wait_all({&request, 1});
  mail.alarm = total >= alarm_mark;
  return static_cast<std::size_t>(total % alarm_mark);
}

}  // namespace weft::detail
