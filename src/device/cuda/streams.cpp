#include "device/cuda/streams.hpp"

#include "base/fail.hpp"
#include "device/ledger.hpp"

namespace weft::detail {
namespace {

std::shared_ptr<CUevent_st> own_event(CUevent event) {
  return {event, [gpu = context_device()](CUevent owned) {
            with_gpu(gpu, [&] { driver().cuEventDestroy(owned); });
          }};
}

}  // namespace

Event::Event(unsigned flags) {
  CUevent event = nullptr;
  WEFT_CUDA(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING | flags);
  event_ = own_event(event);
}

Event::Event(const CUipcEventHandle& handle) {
  CUevent event = nullptr;
  WEFT_CUDA(cuIpcOpenEventHandle, &event, handle);
  event_ = own_event(event);
}

CUipcEventHandle Event::export_handle() const {
  CUipcEventHandle handle{};
  WEFT_CUDA(cuIpcGetEventHandle, &handle, event_.get());
  return handle;
}

void Event::record(Stream stream) const {
  WEFT_CUDA(cuEventRecord, event_.get(), cuda_stream(stream));
}

void Event::delay(Stream stream) const {
  WEFT_CUDA(cuStreamWaitEvent, cuda_stream(stream), event_.get(), 0);
}

bool Event::done() const {
  const CUresult result = driver().cuEventQuery(event_.get());
  if (result == CUDA_ERROR_NOT_READY) return false;
  check_cuda(result, "cuEventQuery");
  return true;
}

std::shared_ptr<void> make_side_stream() {
  int lowest = 0;
  int highest = 0;
  WEFT_CUDA(cuCtxGetStreamPriorityRange, &lowest, &highest);
  CUstream stream = nullptr;
  WEFT_CUDA(cuStreamCreateWithPriority, &stream, CU_STREAM_NON_BLOCKING, highest);
  return {stream, [gpu = context_device()](CUstream owned) {
            with_gpu(gpu, [&] { driver().cuStreamDestroy(owned); });
          }};
}

std::shared_ptr<void> allocate_pinned(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  void* data = nullptr;
  if (driver().cuMemHostAlloc(&data, bytes, 0) != CUDA_SUCCESS) {
    fail(ErrorCode::out_of_memory, "cannot pin ", bytes, " bytes of host memory");
  }
  return counted(data, bytes, Device::cpu, [gpu = context_device()](void* owned) {
    drain_gpu(gpu);
    with_gpu(gpu, [&] { driver().cuMemFreeHost(owned); });
  });
}

void drain_gpu(int number) noexcept {
  with_gpu(number, [] { driver().cuCtxSynchronize(); });
}

}  // namespace weft::detail
