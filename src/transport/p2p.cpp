#include "comm/calls.hpp"
#include "transport/mpi_messenger.hpp"

namespace weft::detail {
namespace {

/// Below this, Open MPI sends over TCP without a handshake. Handshakes wait behind the other
/// direction's data, and then the chunks of a pipeline arrive all together and out of order.
constexpr std::size_t eager_bytes = 60 << 10;
constexpr std::size_t most_fragments = 512;

template <bool Fragmented>
class P2pMessenger final : public MpiMessenger {
 public:
  P2pMessenger(const std::shared_ptr<Channel>& channel, const std::shared_ptr<Arena>& arena,
               const Exchange& exchange)
      : MpiMessenger(channel, arena, exchange, "persistent requests") {
    for (const Message& message : exchange.receives) {
      prepare(message, MPI_Recv_init, "MPI_Recv_init");
    }
    for (const Message& message : rotated(exchange.sends, channel->rank())) {
      prepare(message, MPI_Send_init, "MPI_Send_init");
    }
  }

 private:
  template <class Init>
  void prepare(const Message& message, Init init, const char* name) {
    const auto bytes = static_cast<std::size_t>(message.bytes);
    const auto prepare_part = [&](std::size_t offset, int count) {
      MPI_Request& request = handles().requests.emplace_back(MPI_REQUEST_NULL);
      check_mpi(init(workspace() + message.offset + offset, count, MPI_BYTE, message.peer,
                     channel().data_tag(), channel().comm(), &request),
                name);
    };
    const std::size_t fragment = std::clamp(bytes / most_fragments, eager_bytes, largest_transfer);
    for_each_transfer(bytes, prepare_part, Fragmented ? fragment : largest_transfer);
  }

  /// Messages with one tag match by their order, which `MPI_Startall` need not keep.
  void post(const Addresses& /*addresses*/) override {
    for (MPI_Request& request : handles().requests) WEFT_MPI(MPI_Start, &request);
  }
};

}  // namespace

Messengers make_p2p_messengers(const std::shared_ptr<Channel>& channel,
                               const std::shared_ptr<Arena>& arena,
                               std::span<const Exchange> exchanges) {
  return make_pairwise_messengers<P2pMessenger<false>>(channel, arena, exchanges);
}

Messengers make_pipelined_messengers(const std::shared_ptr<Channel>& channel,
                                     const std::shared_ptr<Arena>& arena,
                                     std::span<const Exchange> exchanges) {
  return make_pairwise_messengers<P2pMessenger<true>>(channel, arena, exchanges);
}

Messengers make_network_messengers(const std::shared_ptr<Channel>& channel,
                                   const std::shared_ptr<Arena>& arena,
                                   std::span<const Exchange> exchanges) {
  const bool pipelined = std::ranges::any_of(exchanges, &Exchange::pipelined);
  return (pipelined ? make_pipelined_messengers : make_p2p_messengers)(channel, arena, exchanges);
}

}  // namespace weft::detail
