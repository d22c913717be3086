#include "comm/sparse/exchange.hpp"

#include <cstring>

#include "base/fail.hpp"
#include "comm/calls.hpp"
#include "comm/started_call.hpp"

// A letter is the size of an element, and then for each message a word of twice its bytes, plus one
// if those bytes follow in the letter.

namespace weft::detail {
namespace {

/// Beyond this, a second copy costs more than a second message.
constexpr std::size_t longest_short_message = 2048;

std::size_t fragments_of(std::size_t bytes) {
  return (bytes + fragment_bytes - 1) / fragment_bytes;
}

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
void SparseExchange::Round::attempt(Work&& work) {
  if (!error) error = exception_of(work);
}

SparseExchange::SparseExchange(Channel& channel, SparseAlgorithm algorithm,
                               std::shared_ptr<Channel> owner)
    : owner_(std::move(owner)), channel_(channel), discovery_(channel, algorithm) {}

std::size_t SparseExchange::exchange_each(const Outbox& outbox,
                                          const std::function<void*(int, std::size_t)>& place) {
  const Turn turn(channel_.size());
  if (channel_.size() > 1) StartedCall::let_all_pass();
  Round round{{outbox, channel_.comm()}};
  open(outbox, round, true);
  send_long_messages(round);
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

std::size_t SparseExchange::exchange_all(const Outbox& outbox,
                                         const std::function<void*(std::size_t)>& reserve) {
  const Turn turn(channel_.size());
  if (channel_.size() > 1) StartedCall::let_all_pass();
  Round round{{outbox, channel_.comm()}};
  open(outbox, round, false);
  char* room = nullptr;
  round.attempt([&] {
    room = static_cast<char*>(reserve(round.total));
    if (room == nullptr && round.total > 0) refuse("the receive buffer is a null pointer");
  });
  channel_.agree(round.error);
  send_long_messages(round);
  for (std::size_t i = 0; i < arrivals_.size(); ++i) {
    land(round, i, room);
    room += arrivals_[i].count * round.format.memory_bytes();
  }
  wait_all(round.receives);
  wait_all(round.sends);
  if (round.error) std::rethrow_exception(round.error);
  return round.total;
}

void SparseExchange::open(const Outbox& outbox, Round& round, bool check_long_messages) {
  Mail& mail = round.mail;
  round.attempt([&] {
    write_letters(outbox, round);
    std::size_t fragments = 0;
    for (const LongMessage& message : round.long_messages) fragments += fragments_of(message.bytes);
    round.sends.reserve(fragments);
    discovery_.prepare(mail);
  });
  if (round.error) mail = {};
  mail.alarm = round.error || (check_long_messages && !round.long_messages.empty());
  discovery_.deliver(mail);
  round.attempt([&] {
    if (mail.lost) throw no_memory();
    arrivals_.clear();
    for (const auto& [source, letter] : mail.incoming) read_letter(source, letter, round);
    round.receives.reserve(round.awaited_fragments);
  });
  if (round.error) arrivals_.clear();
  if (mail.alarm) channel_.agree(round.error);
}

void SparseExchange::write_letters(const Outbox& outbox, Round& round) const {
  if (outbox.fault() == outbox_without_memory) throw no_memory();
  if (!outbox.fault().empty()) refuse(outbox.fault());
  for (const auto& [destination, data, count] : outbox.messages()) {
    if (destination < 0 || destination >= channel_.size()) {
      refuse("a message is for rank ", destination, ", but there are ", channel_.size(), " ranks");
    }
    std::string& letter = round.mail.outgoing[destination];
    if (letter.empty()) append_word(letter, round.format.wire_bytes());
    const std::size_t bytes = count * round.format.wire_bytes();
    const bool enclosed = bytes <= longest_short_message && letter.size() < largest_transfer;
    append_word(letter, 2 * bytes + (enclosed ? 1 : 0));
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

void SparseExchange::read_letter(int source, const std::string& letter, Round& round) {
  const char* cursor = letter.data();
  const std::size_t element_bytes = take_word(cursor);
  if (element_bytes != round.format.wire_bytes()) {
    refuse("rank ", source, " sends elements of ", element_bytes, " bytes to rank ",
           channel_.rank(), ", whose elements have ", round.format.wire_bytes());
  }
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
    } else {
      round.awaited_fragments += fragments_of(content.bytes);
      if (round.format.packed())
        round.staging.resize(std::max(round.staging.size(), content.bytes));
    }
    round.contents.push_back(content);
    arrivals_.push_back({source, content.bytes / element_bytes});
    round.total += arrivals_.back().count;
  }
}

void SparseExchange::send_long_messages(Round& round) {
  for (const LongMessage& message : round.long_messages) {
    if (message.destination == channel_.rank()) continue;
    const auto send = [&](std::size_t offset, int count) {
      WEFT_MPI(MPI_Isend, message.data + offset, count, MPI_BYTE, message.destination,
               channel_.data_tag(), channel_.comm(), &round.sends.emplace_back());
    };
    for_each_transfer(message.bytes, send, fragment_bytes);
  }
}

void SparseExchange::land(Round& round, std::size_t arrival, void* room) {
  const Content content = round.contents[arrival];
  const int source = arrivals_[arrival].source;
  const std::size_t count = arrivals_[arrival].count;
  const auto receive = [&](char* wire) {
    const auto post = [&](std::size_t offset, int length) {
      WEFT_MPI(MPI_Irecv, wire + offset, length, MPI_BYTE, source, channel_.data_tag(),
               channel_.comm(), &round.receives.emplace_back());
    };
    for_each_transfer(content.bytes, post, fragment_bytes);
  };
  if (room == nullptr) {
    // Nobody wants it, but the sender of a long message waits until it is taken.
    for (std::size_t i = 0; content.data == nullptr && i < fragments_of(content.bytes); ++i) {
      discard_fragment(channel_.comm(), source, channel_.data_tag());
    }
  } else if (content.data != nullptr) {
    round.attempt([&] { round.format.decode(content.data, count, room); });
  } else if (round.format.packed()) {
    receive(round.staging.data());
    wait_all(round.receives);
    round.attempt([&] { round.format.decode(round.staging.data(), count, room); });
  } else {
    receive(static_cast<char*>(room));
  }
}

}  // namespace weft::detail
