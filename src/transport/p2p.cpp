#include "comm/calls.hpp"
#include "transport/mpi_messenger.hpp"

namespace weft::detail {
namespace {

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
    for_each_transfer(static_cast<std::size_t>(message.bytes), [&](std::size_t offset, int count) {
      MPI_Request& request = handles().requests.emplace_back(MPI_REQUEST_NULL);
      check_mpi(init(workspace() + message.offset + offset, count, MPI_BYTE, message.peer,
                     channel().data_tag(), channel().comm(), &request),
                name);
    });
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
  return make_pairwise_messengers<P2pMessenger>(channel, arena, exchanges);
}

}  // namespace weft::detail
