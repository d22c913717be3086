#pragma once

#include <array>

#include "comm/channel.hpp"
#include "device/cuda/driver.hpp"
#include "weft/error.hpp"

namespace weft::detail {

struct NcclCommunicator;

/// The few functions of NCCL 2 that Weft calls, declared here so that building needs no NCCL.
/// Each returns 0 on success.
struct Nccl {
  using Id = std::array<char, 128>;
  /// `ncclChar`.
  static constexpr int byte_type = 0;

  const char* (*error_text)(int result);
  int (*make_id)(Id* id);
  int (*join)(NcclCommunicator** comm, int ranks, Id id, int rank);
  int (*destroy)(NcclCommunicator* comm);
  int (*group_start)();
  int (*group_end)();
  int (*send)(const void* data, std::size_t count, int type, int peer, NcclCommunicator* comm,
              CUstream stream);
  int (*receive)(void* data, std::size_t count, int type, int peer, NcclCommunicator* comm,
                 CUstream stream);
  // Null before NCCL 2.19.
  int (*allocate)(void** data, std::size_t bytes);
  int (*free)(void* data);
  int (*register_buffer)(NcclCommunicator* comm, void* data, std::size_t bytes, void** handle);
  int (*deregister_buffer)(NcclCommunicator* comm, void* handle);
};

/// Throws `ErrorCode::unavailable` if the library is missing.
const Nccl& nccl_api();
void check_nccl(int result, const char* call, ErrorCode code = ErrorCode::device);

/// Collective. Making and destroying a communicator are slow and collective, so all plans on the
/// same processes and GPUs share one, until `MPI_Finalize`.
NcclCommunicator* nccl_communicator(Channel& channel);

}  // namespace weft::detail
