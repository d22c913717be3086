#include "comm/courier.hpp"

#include <array>
#include <climits>
#include <cstring>

#include "comm/calls.hpp"
#include "geometry/fail.hpp"

// A letter is the size of an element, and then for each message a word of twice its bytes, plus one
// if those bytes follow in the letter.

namespace weft::detail {
namespace {

/// Beyond this, a second copy costs more than a second message.
constexpr std::size_t longest_short_message = 2048;

void append_word(std::string& letter, std::size_t word) {
  letter.append(reinterpret_cast<const char*>(&word), sizeof word);
}

std::size_t take_word(const char*& cursor) {
  std::size_t word = 0;
  std::memcpy(&word, cursor, sizeof word);
  cursor += sizeof word;
  return word;
}

}  // namespace

template <class Work>
void Courier::Round::attempt(Work&& work) {
  try {
    if (!error && !alarm) work();
  } catch (...) {
    error = std::current_exception();
  }
}

Courier::Courier(Channel& channel, SparseAlgorithm algorithm)
    : channel_(channel), algorithm_(algorithm) {
  prepare();
}

Courier::Courier(MPI_Comm comm, SparseAlgorithm algorithm)
    : own_channel_(std::in_place, comm), channel_(*own_channel_), algorithm_(algorithm) {
  const auto number = static_cast<Index>(algorithm);
  std::array<Index, 2> range{number, -number};
  channel_.maximum(range);
  if (range[0] != -range[1]) refuse("the ranks name different sparse algorithms");
  if (algorithm < SparseAlgorithm::nbx || algorithm > SparseAlgorithm::rsx) {
    refuse("there is no sparse algorithm ", number);
  }
  prepare();
}

void Courier::prepare() {
  if (channel_.size() == 1) return;
  if (algorithm_ == SparseAlgorithm::pcx) channel_.collective_comm();
  if (algorithm_ == SparseAlgorithm::rsx) counter_.emplace(channel_);
}

std::size_t Courier::exchange_each(const Outbox& outbox,
                                   const std::function<void*(int, std::size_t)>& place) {
  Round round{{outbox, channel_.comm()}};
  open(outbox, round);
  for (std::size_t i = 0; i < arrivals_.size(); ++i) {
    void* room = nullptr;
    round.attempt([&] { room = place(arrivals_[i].source, arrivals_[i].count); });
    land(round, i, room);
    wait_all(round.receives);
    round.receives.clear();
  }
  wait_all(round.sends);
  channel_.agree(round.error);
  return round.total;
}

std::size_t Courier::exchange_all(const Outbox& outbox,
                                  const std::function<void*(std::size_t)>& reserve) {
  Round round{{outbox, channel_.comm()}};
  open(outbox, round);
  char* room = nullptr;
  round.attempt([&] {
    room = static_cast<char*>(reserve(round.total));
    if (room == nullptr && round.total > 0) refuse("the receive buffer is a null pointer");
  });
  try {
    channel_.agree(round.error);
  } catch (const Error&) {
    round.error = std::current_exception();
    room = nullptr;
  }
  for (std::size_t i = 0; i < arrivals_.size(); ++i) {
    land(round, i, room);
    if (room != nullptr) room += arrivals_[i].count * round.format.memory_bytes();
  }
  wait_all(round.receives);
  wait_all(round.sends);
  if (round.error) std::rethrow_exception(round.error);
  return round.total;
}

void Courier::open(const Outbox& outbox, Round& round) {
  round.attempt([&] { write_letters(outbox, round); });
  if (round.error) {
    round.alarm = true;
    round.outgoing.clear();
    round.long_messages.clear();
  }
  for (const LongMessage& message : round.long_messages) {
    if (message.destination == channel_.rank()) continue;
    for_each_transfer(message.bytes, [&](std::size_t offset, int count) {
      WEFT_MPI(MPI_Isend, message.data + offset, count, MPI_BYTE, message.destination,
               channel_.data_tag(), channel_.comm(), &round.sends.emplace_back());
    });
  }
  deliver(round);
  arrivals_.clear();
  for (const auto& [source, letter] : round.incoming) read_letter(source, letter, round);
}

void Courier::write_letters(const Outbox& outbox, Round& round) const {
  if (!outbox.fault().empty()) refuse(outbox.fault());
  for (const auto& [destination, data, count] : outbox.messages()) {
    if (destination < 0 || destination >= channel_.size()) {
      refuse("a message is for rank ", destination, ", but there are ", channel_.size(), " ranks");
    }
    std::string& letter = round.outgoing[destination];
    if (letter.empty()) append_word(letter, round.format.wire_bytes());
    const std::size_t bytes = count * round.format.wire_bytes();
    const bool enclosed = bytes <= longest_short_message && letter.size() < largest_transfer;
    append_word(letter, 2 * bytes + (enclosed ? 1 : 0));
    if (letter.size() > INT_MAX) refuse("there are too many messages for rank ", destination);
    if (enclosed) {
      letter.resize(letter.size() + bytes);
      round.format.encode(data, count, letter.data() + letter.size() - bytes);
    } else if (round.format.packed()) {
      char* wire = round.packed.emplace_back(bytes, '\0').data();
      round.format.encode(data, count, wire);
      round.long_messages.push_back({destination, wire, bytes});
    } else {
      round.long_messages.push_back({destination, static_cast<const char*>(data), bytes});
    }
  }
}

void Courier::deliver(Round& round) {
  auto own = round.outgoing.extract(channel_.rank());
  if (channel_.size() > 1) {
    round.incoming = counter_ ? deliver_rsx(channel_, *counter_, round.outgoing, round.alarm)
                     : algorithm_ == SparseAlgorithm::pcx
                         ? deliver_pcx(channel_, round.outgoing, round.alarm)
                         : deliver_nbx(channel_, round.outgoing, round.alarm);
  }
  round.incoming.insert(std::move(own));
}

void Courier::read_letter(int source, const std::string& letter, Round& round) {
  const char* cursor = letter.data();
  const std::size_t element_bytes = take_word(cursor);
  round.attempt([&] {
    if (element_bytes == round.format.wire_bytes()) return;
    refuse("rank ", source, " sends elements of ", element_bytes, " bytes to rank ",
           channel_.rank(), ", whose elements have ", round.format.wire_bytes());
  });
  auto own = round.long_messages.begin();
  while (cursor != letter.data() + letter.size()) {
    const std::size_t word = take_word(cursor);
    Content content{nullptr, word / 2};
    if (word % 2 == 1) {
      content.data = cursor;
      cursor += content.bytes;
    } else if (source == channel_.rank()) {
      while (own->destination != source) ++own;
      content.data = (own++)->data;
    } else if (round.format.packed() && round.staging.size() < content.bytes) {
      round.attempt([&] { round.staging.resize(content.bytes); });
    }
    round.contents.push_back(content);
    arrivals_.push_back({source, content.bytes / element_bytes});
    round.total += arrivals_.back().count;
  }
}

void Courier::land(Round& round, std::size_t arrival, void* room) {
  const Content content = round.contents[arrival];
  const std::size_t count = arrivals_[arrival].count;
  const auto receive = [&](char* wire, std::size_t bytes) {
    for_each_transfer(bytes, [&](std::size_t offset, int length) {
      WEFT_MPI(MPI_Irecv, wire + offset, length, MPI_BYTE, arrivals_[arrival].source,
               channel_.data_tag(), channel_.comm(), &round.receives.emplace_back());
    });
  };
  if (room == nullptr) {
    // Nobody wants it, but the sender of a long message waits until it is taken.
    for_each_transfer(content.data == nullptr ? content.bytes : 0, [&](std::size_t, int length) {
      round.staging.resize(std::max(round.staging.size(), static_cast<std::size_t>(length)));
      receive(round.staging.data(), static_cast<std::size_t>(length));
      wait_all(round.receives);
    });
  } else if (content.data != nullptr) {
    round.attempt([&] { round.format.decode(content.data, count, room); });
  } else if (round.format.packed()) {
    receive(round.staging.data(), content.bytes);
    wait_all(round.receives);
    round.attempt([&] { round.format.decode(round.staging.data(), count, room); });
  } else {
    receive(static_cast<char*>(room), content.bytes);
  }
}

}  // namespace weft::detail
