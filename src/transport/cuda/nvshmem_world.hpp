#pragma once

#include <array>
#include <memory>
#include <vector>

#include "comm/channel.hpp"
#include "device/cuda/driver.hpp"

namespace weft::detail {

/// The few functions of NVSHMEM 3's host library that Weft calls, declared here so that building
/// needs no NVSHMEM.
struct Nvshmem {
  struct Id;
  struct Attributes;

  int (*status)();
  int (*make_id)(Id* id);
  int (*initialize)(unsigned flags, Attributes* attributes);
  void (*finalize)();
  int (*own_pe)();
  int (*pe_count)();
  void* (*allocate)(std::size_t bytes);
  void (*free)(void* data);
  void* (*peer_address)(const void* data, int pe);
  void (*put)(void* to, const void* from, std::size_t bytes, int pe, CUstream stream);
  void (*barrier)(CUstream stream);
};

/// Throws `ErrorCode::unavailable` if the library is missing.
const Nvshmem& nvshmem_api();

/// Collective. A process has one NVSHMEM world. Throws `ErrorCode::unavailable` if there is one,
/// Weft's or the application's, and it is not the processes of `channel`. It starts nothing.
void check_nvshmem_world(Channel& channel);

/// Collective. Starts NVSHMEM unless it runs already, and returns the PE of each rank.
std::vector<int> join_nvshmem(Channel& channel);

/// Collective, after `join_nvshmem`. A symmetric block for the largest `bytes` of any rank. Freeing
/// is collective in NVSHMEM, so a dropped block returns to the heap in a later call of this.
std::shared_ptr<void> allocate_symmetric(Channel& channel, std::size_t bytes);

/// NVSHMEM's barriers must not run side by side, so all plans queue theirs on this one stream.
std::shared_ptr<void> nvshmem_stream();

}  // namespace weft::detail
