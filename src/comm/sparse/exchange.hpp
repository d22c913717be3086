#pragma once

#include <list>

#include "comm/sparse/discovery.hpp"
#include "comm/sparse/wire_format.hpp"
#include "weft/sparse.hpp"

namespace weft::detail {

/// The fault of an outbox that could not grow. A string holds so few letters without allocating.
inline constexpr const char* outbox_without_memory = "out of memory";

/// A sparse all-to-all on a channel. Each destination gets one letter, which holds the short
/// messages and announces the long ones. Those follow straight from and into the caller's memory.
class SparseExchange {
 public:
  /// Collective. The channel must outlive it, which `owner` may see to.
  SparseExchange(Channel& channel, SparseAlgorithm algorithm,
                 std::shared_ptr<Channel> owner = nullptr);

  /// As in `SparseAlltoall`. They cannot be called off, but a rank that fails in them, even for
  /// lack of memory, takes part to the end.
  std::size_t exchange_each(const Outbox& outbox,
                            const std::function<void*(int, std::size_t)>& place);
  std::size_t exchange_all(const Outbox& outbox, const std::function<void*(std::size_t)>& reserve);
  std::span<const Arrival> arrivals() const { return arrivals_; }

 private:
  struct LongMessage {
    int destination;
    const char* data;
    std::size_t bytes;
  };
  struct Content {
    /// Null for a long message that is still with its sender.
    const char* data;
    std::size_t bytes;
  };
  /// The state of one exchange.
  struct Round {
    WireFormat format;
    Mail mail{};
    std::vector<LongMessage> long_messages{};
    std::list<std::string> packed{};
    /// One for each arrival.
    std::vector<Content> contents{};
    /// Both have their room before any long message leaves.
    std::vector<MPI_Request> sends{};
    std::vector<MPI_Request> receives{};
    std::size_t awaited_fragments = 0;
    std::size_t total = 0;
    /// For long messages that are unpacked.
    std::string staging{};
    std::exception_ptr error{};

    /// Keeps the first error. After it a rank only takes what the others send, so none waits.
    template <class Work>
    void attempt(Work&& work);
  };

  /// Exchanges the letters. The ranks then agree if an outbox was refused, so that no buffer
  /// changes, or if they are to `check_long_messages` and there are any.
  void open(const Outbox& outbox, Round& round, bool check_long_messages);
  void write_letters(const Outbox& outbox, Round& round) const;
  void read_letter(int source, const std::string& letter, Round& round);
  /// Only after the ranks have agreed that every letter was read, so that each will be taken.
  void send_long_messages(Round& round);
  void land(Round& round, std::size_t arrival, void* room);

  std::shared_ptr<Channel> owner_;
  Channel& channel_;
  Discovery discovery_;
  std::vector<Arrival> arrivals_;
};

}  // namespace weft::detail
