#include "comm/polled.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "comm/calls.hpp"
#include "comm/context.hpp"
#include "comm/handles.hpp"
#include "comm/turn.hpp"

namespace weft::detail {

void Barrier::begin(const Circle& circle, std::span<const int> members) {
  circle_ = circle;
  members_ = members;
  count_ = members.empty() ? circle.size : std::ssize(members);
  place_ = members.empty() ? circle.rank
                           : std::ranges::lower_bound(members, circle.rank) - members.begin();
  distance_ = 1;
  post();
}

void Barrier::post() {
  if (distance_ >= count_) return;
  const auto rank_at = [&](Index place) {
    return members_.empty() ? static_cast<int>(place % count_) : members_[place % count_];
  };
  WEFT_MPI(MPI_Irecv, nullptr, 0, MPI_BYTE, rank_at(place_ + count_ - distance_), circle_.tag,
           circle_.comm, requests_.data());
  WEFT_MPI(MPI_Isend, nullptr, 0, MPI_BYTE, rank_at(place_ + distance_), circle_.tag, circle_.comm,
           &requests_[1]);
}

bool Barrier::test() {
  while (distance_ < count_) {
    if (!test_all(requests_)) return false;
    distance_ *= 2;
    post();
  }
  return true;
}

void Reduction::begin(const Circle& circle, Index state, std::span<const Index> values,
                      Combine combine, bool in_order) {
  circle_ = circle;
  combine_ = combine;
  count_ = values.size();
  in_order_ = in_order;
  ballot_[0] = state;
  std::ranges::copy(values, ballot_.begin() + 1);
  ballot_[1 + count_] = 0;
  step_ = 0;
  polls_ = 0;
  deadline_ = {};
  exchanging_ = post_next();
}

std::optional<Reduction::Peers> Reduction::peers_at(const Circle& circle, int step) {
  const int rank = circle.rank;
  const int core = static_cast<int>(std::bit_floor(static_cast<unsigned>(circle.size)));
  if (rank >= core)
    return step == 0 ? std::optional(Peers{rank - core, rank - core}) : std::nullopt;
  const int bits = std::countr_zero(static_cast<unsigned>(core));
  const bool stands_in = rank < circle.size - core;
  const int bit = stands_in ? step - 1 : step;
  if (bit < 0) return Peers{MPI_PROC_NULL, rank + core};
  if (bit < bits) return Peers{rank ^ (1 << bit), rank ^ (1 << bit)};
  if (bit == bits && stands_in) return Peers{rank + core, MPI_PROC_NULL};
  return std::nullopt;
}

int Reduction::bytes_of(const Ballot& ballot, std::size_t count) {
  const std::size_t words = (ballot[0] & objected) != 0 ? ballot.size() - 1 : 1 + count;
  return static_cast<int>(words * sizeof(Index));
}

bool Reduction::post_next() {
  const std::optional<Peers> peers = peers_at(circle_, step_++);
  if (!peers) return false;
  from_ = peers->from;
  marked_ = in_order_ && Turn::only_caller();
  WEFT_MPI(MPI_Irecv, incoming_.data(), sizeof incoming_, MPI_BYTE, from_, circle_.tag,
           circle_.comm, requests_.data());
  WEFT_MPI(MPI_Isend, ballot_.data(), bytes_of(ballot_, count_) + (marked_ ? 1 : 0), MPI_BYTE,
           peers->to, circle_.tag, circle_.comm, &requests_[1]);
  return true;
}

void Reduction::object(const Circle& circle, ErrorCode code, std::string_view text) {
  free_dropped_handles();
  std::size_t length = std::min(text.size(), sizeof(Ballot) - (text_start + 1) * sizeof(Index));
  // Not within a character of UTF-8.
  while (length > 0 && length < text.size() && (text[length] & 0xc0) == 0x80) --length;
  Ballot ballot{objected, circle.rank, static_cast<Index>(code), static_cast<Index>(length)};
  std::memcpy(&ballot[text_start], text.data(), length);
  int steps = 0;
  while (peers_at(circle, steps)) ++steps;
  const std::shared_ptr<Handles> handles = make_handles();
  handles->requests.assign(2 * steps, MPI_REQUEST_NULL);
  handles->buffer.resize((1 + steps) * sizeof ballot);
  std::memcpy(handles->buffer.data(), &ballot, sizeof ballot);
  for (int step = 0; const std::optional<Peers> peers = peers_at(circle, step); ++step) {
    WEFT_MPI(MPI_Irecv, &handles->buffer[(1 + step) * sizeof ballot], sizeof ballot, MPI_BYTE,
             peers->from, circle.tag, circle.comm, &handles->requests[step]);
    WEFT_MPI(MPI_Isend, handles->buffer.data(), bytes_of(ballot, 0), MPI_BYTE, peers->to,
             circle.tag, circle.comm, &handles->requests[steps + step]);
  }
}

Error Reduction::objection() const {
  const std::string_view text(reinterpret_cast<const char*>(&ballot_[text_start]), ballot_[3]);
  return {static_cast<ErrorCode>(ballot_[2]), std::string(text)};
}

void Reduction::merge() {
  if (from_ == MPI_PROC_NULL) return;
  if ((incoming_[0] & objected) != 0 && ((states() & objected) == 0 || incoming_[1] < ballot_[1])) {
    std::copy(incoming_.begin() + 1, incoming_.end(), ballot_.begin() + 1);
  }
  // A rank beyond the power of two is told the result.
  const bool told =
      static_cast<unsigned>(circle_.rank) >= std::bit_floor(static_cast<unsigned>(circle_.size));
  const bool comparable = incoming_[0] == states() && (states() & objected) == 0;
  for (std::size_t i = 1; i <= count_ && comparable; ++i) {
    ballot_[i] = told ? incoming_[i] : combine_(ballot_[i], incoming_[i]);
  }
  ballot_[0] |= incoming_[0];
}

bool Reduction::test() {
  while (exchanging_) {
    if (!test_all(requests_)) {
      if (marked_ && overdue()) take_stray();
      return false;
    }
    merge();
    exchanging_ = post_next();
    if (exchanging_ || (states() & mismatched) == 0) continue;
    // A rank that went on at once might answer an old ballot with that of its next call. The tag is
    // the last of slot 0, which no channel keeps.
    parting_.begin({circle_.comm, Context::tags_per_slot - 1, circle_.rank, circle_.size});
  }
  return parting_.test();
}

bool Reduction::overdue() {
  // Most waits end without a look at the clock.
  constexpr unsigned polls_between_looks = 128;
  // Long enough for a thread that has not called yet to start.
  constexpr std::chrono::seconds patience{2};
  if (++polls_ % polls_between_looks != 0) return false;
  if (deadline_ == Clock::time_point()) deadline_ = Clock::now() + patience;
  return Clock::now() > deadline_ && Turn::only_caller();
}

void Reduction::take_stray() {
  MPI_Request& receipt = requests_[0];
  if (from_ == MPI_PROC_NULL || receipt == MPI_REQUEST_NULL) return;
  int found = 0;
  MPI_Status stray;
  WEFT_MPI(MPI_Iprobe, from_, MPI_ANY_TAG, circle_.comm, &found, &stray);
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
  receive(circle_.comm, from_, stray.MPI_TAG,
          {reinterpret_cast<char*>(incoming_.data()), sizeof incoming_});
  incoming_[0] |= mismatched;
}

}  // namespace weft::detail
