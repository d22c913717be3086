#include <algorithm>

#include "base/environment.hpp"
#include "comm/handles.hpp"
#include "device/ledger.hpp"
#include "transport/cuda/agreement.hpp"
#include "transport/cuda/arena.hpp"
#include "transport/cuda/nccl_library.hpp"
#include "transport/cuda/side_messenger.hpp"
#include "transport/mpi_messenger.hpp"

namespace weft::detail {
namespace {

/// Memory that NCCL can hand to its peers and network cards without a copy.
std::shared_ptr<void> allocate_registered(NcclCommunicator* comm, std::size_t bytes) {
  collect_retired();
  void* data = nullptr;
  if (nccl_api().allocate(&data, bytes) != 0) {
    fail(ErrorCode::out_of_memory, "NCCL cannot allocate ", bytes, " bytes on GPU ",
         context_device());
  }
  void* handle = nullptr;
  const int result = nccl_api().register_buffer(comm, data, bytes, &handle);
  auto memory = counted(data, bytes, Device::gpu, [=, gpu = context_device()](void* owned) {
    with_gpu(gpu, [&] {
      // MPI_Finalize takes the communicator, and its registrations with it.
      if (handle != nullptr && !handles_are_gone()) nccl_api().deregister_buffer(comm, handle);
      nccl_api().free(owned);
    });
  });
  check_nccl(result, "ncclCommRegister", ErrorCode::unavailable);
  return memory;
}

void queue_messages(NcclCommunicator* comm, std::byte* workspace, const Exchange& exchange,
                    CUstream stream) {
  const Nccl& library = nccl_api();
  check_nccl(library.group_start(), "ncclGroupStart");
  // A failure inside a group is returned again at its end, which must be reached in any case.
  for (const Message& message : exchange.receives) {
    library.receive(workspace + message.offset, static_cast<std::size_t>(message.bytes),
                    Nccl::byte_type, message.peer, comm, stream);
  }
  for (const Message& message : exchange.sends) {
    library.send(workspace + message.offset, static_cast<std::size_t>(message.bytes),
                 Nccl::byte_type, message.peer, comm, stream);
  }
  check_nccl(library.group_end(), "ncclGroupEnd");
}

}  // namespace

Obstacle nccl_obstacle(Channel& channel) {
  // NCCL tells hosts apart by this variable, if it is set.
  const std::string place = environment_text("NCCL_HOSTID").value_or("") + gpu_properties().uuid;
  const auto places = channel.gather_all(place, channel.machine_ranks());
  return common_obstacle(channel, [&] {
    if (std::ranges::count(places, place) > 1) {
      fail(ErrorCode::unavailable, "NCCL needs a GPU for each rank, and ranks share one");
    }
    nccl_api();
  });
}

std::shared_ptr<Arena> make_nccl_arena(const std::shared_ptr<Channel>& channel, std::size_t bytes) {
  NcclCommunicator* comm = nccl_communicator(*channel);
  // Either all ranks register their buffers, the empty ones too, or none may.
  if (on_any_rank(*channel, nccl_api().allocate == nullptr)) return make_gpu_arena(channel, bytes);
  std::shared_ptr<void> memory;
  channel->collectively(
      [&] { memory = allocate_registered(comm, std::max<std::size_t>(bytes, 1)); });
  return GpuArena::make(*channel, memory, bytes);
}

Messengers make_nccl_messengers(const std::shared_ptr<Channel>& channel,
                                const std::shared_ptr<Arena>& arena,
                                std::span<const Exchange> exchanges) {
  NcclCommunicator* comm =
      any_messages(*channel, exchanges) ? nccl_communicator(*channel) : nullptr;
  Messengers messengers;
  channel->collectively([&] {
    std::shared_ptr<void> side;
    for (const Exchange& exchange : exchanges) {
      if (exchange.sends.empty() && exchange.receives.empty()) {
        messengers.push_back(make_idle_messenger());
        continue;
      }
      if (!side) side = make_side_stream();
      messengers.push_back(std::make_unique<SideMessenger>(
          "NCCL", exchange, side, [comm, arena, exchange](CUstream stream) {
            queue_messages(comm, arena->data(), exchange, stream);
          }));
    }
  });
  return messengers;
}

}  // namespace weft::detail
