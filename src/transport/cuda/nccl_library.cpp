#include "transport/cuda/nccl_library.hpp"

#include <unistd.h>

#include <map>
#include <mutex>

#include "comm/handles.hpp"
#include "device/cuda/streams.hpp"
#include "device/host.hpp"
#include "device/library.hpp"
#include "transport/cuda/agreement.hpp"

namespace weft::detail {
namespace {

Nccl load_nccl() {
  static const auto* library = new Library({"libnccl.so.2"}, "WEFT_NCCL_LIBRARY");
  Nccl functions{};
  library->bind(functions.error_text, "ncclGetErrorString");
  library->bind(functions.make_id, "ncclGetUniqueId");
  library->bind(functions.join, "ncclCommInitRank");
  library->bind(functions.destroy, "ncclCommDestroy");
  library->bind(functions.group_start, "ncclGroupStart");
  library->bind(functions.group_end, "ncclGroupEnd");
  library->bind(functions.send, "ncclSend");
  library->bind(functions.receive, "ncclRecv");
  if (library->find("ncclMemAlloc") != nullptr) {
    library->bind(functions.allocate, "ncclMemAlloc");
    library->bind(functions.free, "ncclMemFree");
    library->bind(functions.register_buffer, "ncclCommRegister");
    library->bind(functions.deregister_buffer, "ncclCommDeregister");
  }
  return functions;
}

NcclCommunicator* join_nccl(Channel& channel) {
  Nccl::Id id{};
  channel.collectively([&] {
    const Nccl& library = nccl_api();
    if (channel.rank() != 0) return;
    check_nccl(library.make_id(&id), "ncclGetUniqueId", ErrorCode::unavailable);
  });
  id = from_first_rank(channel, id);
  NcclCommunicator* comm = nullptr;
  channel.collectively([&] {
    check_nccl(nccl_api().join(&comm, channel.size(), id, channel.rank()), "ncclCommInitRank",
               ErrorCode::unavailable);
  });
  at_finalize([comm, gpu = context_device()] {
    drain_gpu(gpu);
    with_gpu(gpu, [&] { nccl_api().destroy(comm); });
  });
  return comm;
}

}  // namespace

const Nccl& nccl_api() {
  static const Nccl functions = load_nccl();
  return functions;
}

void check_nccl(int result, const char* call, ErrorCode code) {
  if (result != 0) fail(code, call, " failed: ", nccl_api().error_text(result));
}

NcclCommunicator* nccl_communicator(Channel& channel) {
  std::string members;
  const std::string own = concat(host_name(), ":", getpid(), ":", context_device(), " ");
  for (const std::string& member : from_all_ranks(channel, own)) members += member;

  static std::mutex mutex;
  static std::map<std::string, NcclCommunicator*> known;
  std::unique_lock lock(mutex);
  NcclCommunicator* comm = known[members];
  lock.unlock();
  if (!on_any_rank(channel, comm == nullptr)) return comm;
  comm = join_nccl(channel);
  lock.lock();
  return known[members] = comm;
}

}  // namespace weft::detail
