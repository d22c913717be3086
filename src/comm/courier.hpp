#pragma once

#include <deque>
#include <optional>

#include "comm/discovery.hpp"
#include "comm/wire_format.hpp"
#include "weft/sparse.hpp"

namespace weft::detail {

/// A sparse all-to-all on a channel. Each destination gets one letter, which holds the short
/// messages and announces the long ones. Those follow straight from and into the caller's memory.
class Courier {
 public:
  /// Collective. The channel must outlive it.
  Courier(Channel& channel, SparseAlgorithm algorithm);
  /// Collective, on a channel of its own.
  Courier(MPI_Comm comm, SparseAlgorithm algorithm);

  /// As in `SparseAlltoall`.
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
    Letters outgoing{};
    Letters incoming{};
    std::vector<LongMessage> long_messages{};
    std::deque<std::string> packed{};
    /// One for each arrival.
    std::vector<Content> contents{};
    std::vector<MPI_Request> sends{};
    std::vector<MPI_Request> receives{};
    std::size_t total = 0;
    /// For long messages that are unpacked or discarded.
    std::string staging{};
    std::exception_ptr error{};
    /// Some rank's outbox was refused, so no receive buffer may change.
    bool alarm = false;

    /// Keeps the first error. After it a rank only takes what the others send, so none waits.
    template <class Work>
    void attempt(Work&& work);
  };

  void prepare();
  void open(const Outbox& outbox, Round& round);
  void write_letters(const Outbox& outbox, Round& round) const;
  void deliver(Round& round);
  void read_letter(int source, const std::string& letter, Round& round);
  void land(Round& round, std::size_t arrival, void* room);

  std::optional<Channel> own_channel_;
  Channel& channel_;
  SparseAlgorithm algorithm_;
  std::optional<Counter> counter_;
  std::vector<Arrival> arrivals_;
};

}  // namespace weft::detail
