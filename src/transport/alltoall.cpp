#include <algorithm>
#include <climits>

#include "base/fail.hpp"
#include "comm/calls.hpp"
#include "transport/mpi_messenger.hpp"

namespace weft::detail {
namespace {

/// Message ranges are multiples of this, so counting in blocks lets an `int` reach 128 GiB.
constexpr Index block_bytes = 64;

/// The sends or the receives, as `MPI_Alltoallv` takes them.
struct BlockTable {
  std::byte* base = nullptr;
  std::vector<int> counts;
  std::vector<int> starts;
  /// The base of a side without messages, since MPI refuses two equal ones.
  std::byte placeholder{};

  BlockTable(const std::vector<Message>& messages, std::byte* workspace, int ranks)
      : counts(static_cast<std::size_t>(ranks)), starts(static_cast<std::size_t>(ranks)) {
    Index first = messages.empty() ? 0 : messages[0].offset;
    for (const Message& message : messages) first = std::min(first, message.offset);
    base = messages.empty() ? &placeholder : workspace + first;
    for (const Message& message : messages) {
      if ((message.offset - first + message.bytes) / block_bytes > INT_MAX) {
        fail(ErrorCode::unavailable, "MPI_Alltoallv cannot address more than 128 GiB on a rank");
      }
      const auto peer = static_cast<std::size_t>(message.peer);
      counts[peer] = static_cast<int>(message.bytes / block_bytes);
      starts[peer] = static_cast<int>((message.offset - first) / block_bytes);
    }
  }
};

class AlltoallMessenger final : public MpiMessenger {
 public:
  AlltoallMessenger(const std::shared_ptr<Channel>& channel, const std::shared_ptr<Arena>& arena,
                    const Exchange& exchange, MPI_Comm comm)
      : MpiMessenger(channel, arena, exchange, "MPI_Ialltoallv"),
        comm_(comm),
        sends_(exchange.sends, workspace(), channel->size()),
        receives_(exchange.receives, workspace(), channel->size()) {
    handles().requests.push_back(MPI_REQUEST_NULL);
    MPI_Datatype& block = handles().types.emplace_back(MPI_DATATYPE_NULL);
    WEFT_MPI(MPI_Type_contiguous, block_bytes, MPI_BYTE, &block);
    WEFT_MPI(MPI_Type_commit, &block);
  }

  /// MPI reads the tables until the exchange ends.
  ~AlltoallMessenger() override { abandon(); }

 private:
  void post(const Addresses& /*addresses*/) override {
    MPI_Datatype block = handles().types[0];
    WEFT_MPI(MPI_Ialltoallv, sends_.base, sends_.counts.data(), sends_.starts.data(), block,
             receives_.base, receives_.counts.data(), receives_.starts.data(), block, comm_,
             handles().requests.data());
  }

  MPI_Comm comm_;
  BlockTable sends_;
  BlockTable receives_;
};

}  // namespace

Messengers make_alltoall_messengers(const std::shared_ptr<Channel>& channel,
                                    const std::shared_ptr<Arena>& arena,
                                    std::span<const Exchange> exchanges) {
  std::vector<Index> used;
  for (const Exchange& exchange : exchanges) used.push_back(exchange.sends.empty() ? 0 : 1);
  channel->maximum(used);
  const bool any = std::find(used.begin(), used.end(), 1) != used.end();
  MPI_Comm comm = any ? channel->collective_comm() : MPI_COMM_NULL;

  Messengers messengers;
  channel->collectively([&] {
    for (std::size_t i = 0; i < exchanges.size(); ++i) {
      messengers.push_back(
          used[i] == 0 ? make_idle_messenger()
                       : std::make_unique<AlltoallMessenger>(channel, arena, exchanges[i], comm));
    }
  });
  return messengers;
}

}  // namespace weft::detail
