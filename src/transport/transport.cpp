#include "transport/transport.hpp"

#include "transport/cuda/transports.hpp"
#include "transport/host.hpp"

namespace weft::detail {
namespace {

std::optional<std::string> no_obstacle(Channel& /*channel*/) { return std::nullopt; }

}  // namespace

std::span<const TransportEntry> transports() {
  using enum Transport;
  // name, device, sharing, direct, network, pipelined
  static constexpr TransportEntry table[] = {
      {shared, Device::cpu, shared, true, p2p, false, no_obstacle, make_shared_arena,
       make_network_messengers},
      {alltoall, Device::cpu, automatic, false, alltoall, false, no_obstacle, make_private_arena,
       make_alltoall_messengers},
      {p2p, Device::cpu, automatic, false, p2p, false, no_obstacle, make_private_arena,
       make_p2p_messengers},
      {pipelined, Device::cpu, automatic, false, pipelined, true, no_obstacle, make_private_arena,
       make_pipelined_messengers},
      {datatype, Device::cpu, automatic, false, datatype, false, no_obstacle, make_private_arena,
       make_datatype_messengers, true},
#ifdef WEFT_HAS_CUDA
      {ipc, Device::gpu, ipc, true, nccl, false, ipc_with_nccl_obstacle, make_ipc_arena,
       make_nccl_messengers},
      {ipc, Device::gpu, ipc, true, alltoall, false, ipc_obstacle, make_ipc_arena,
       make_gpu_alltoall_messengers},
      {nccl, Device::gpu, automatic, false, nccl, false, nccl_obstacle, make_nccl_arena,
       make_nccl_messengers},
      {alltoall, Device::gpu, automatic, false, alltoall, false, no_obstacle, make_gpu_arena,
       make_gpu_alltoall_messengers},
      {p2p, Device::gpu, automatic, false, p2p, false, no_obstacle, make_gpu_arena,
       make_gpu_p2p_messengers},
      {pipelined, Device::gpu, automatic, false, pipelined, true, no_obstacle, make_gpu_arena,
       make_gpu_p2p_messengers},
      {datatype, Device::gpu, automatic, false, datatype, false, no_obstacle, make_gpu_arena,
       make_gpu_datatype_messengers, true},
      {nccl_pipelined, Device::gpu, automatic, false, nccl_pipelined, true, nccl_obstacle,
       make_nccl_arena, make_nccl_messengers},
      {nvshmem, Device::gpu, nvshmem, true, nvshmem, false, mapped_nvshmem_obstacle,
       make_mapped_nvshmem_arena, make_nvshmem_messengers},
      {nvshmem, Device::gpu, automatic, false, nvshmem, false, nvshmem_obstacle, make_nvshmem_arena,
       make_nvshmem_messengers},
      {nvshmem_pipelined, Device::gpu, automatic, false, nvshmem_pipelined, true, nvshmem_obstacle,
       make_nvshmem_arena, make_nvshmem_messengers},
#endif
  };
  return table;
}

}  // namespace weft::detail
