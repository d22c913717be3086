#include "device/gpus.hpp"

#include <link.h>

#include <array>
#include <atomic>
#include <string_view>

#include "base/fail.hpp"
#include "device/cuda/driver.hpp"
#include "device/cuda/nvrtc.hpp"
#include "device/library.hpp"

namespace weft::detail {
namespace {

class CudaGpus final : public Gpus {
 public:
  int count() const override {
    int count = 0;
    WEFT_CUDA(cuDeviceGetCount, &count);
    return count;
  }

  std::string name(int number) const override { return gpu_properties(number).name; }
  std::optional<std::string> obstacle(int number) const override {
    // Before this, a block cannot opt in to more than 48 KiB of shared memory.
    constexpr int oldest = 70;
    const int architecture = gpu_properties(number).architecture;
    if (architecture >= oldest) return nvrtc_obstacle(architecture);
    return concat("it is too old, with compute capability ", architecture / 10, ".",
                  architecture % 10);
  }
  std::string uuid(int number) const override { return gpu_properties(number).uuid; }
  int current() const override { return context_device(); }
  void make_current(int number) const override {
    WEFT_CUDA(cuCtxSetCurrent, primary_context(number));
  }
  void push(int number) const override { WEFT_CUDA(cuCtxPushCurrent, primary_context(number)); }
  void pop() const noexcept override {
    CUcontext popped = nullptr;
    driver().cuCtxPopCurrent(&popped);
  }

  Residence residence(const void* data) const override {
    unsigned type = 0;
    unsigned managed = 0;
    int number = host_device;
    std::array asked{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                     CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    std::array<void*, 3> answers{&type, &managed, &number};
    const CUresult result = driver().cuPointerGetAttributes(asked.size(), asked.data(),
                                                            answers.data(), device_address(data));
    if (result != CUDA_SUCCESS || type == 0) return {};
    if (managed != 0) return {Residence::Type::managed, number};
    return {type == CU_MEMORYTYPE_HOST ? Residence::Type::pinned : Residence::Type::gpu, number};
  }

  void free(void* data, int number) const noexcept override {
    with_gpu(number, [&] { driver().cuMemFree(device_address(data)); });
  }

  MemoryInfo memory() const override {
    MemoryInfo info;
    WEFT_CUDA(cuMemGetInfo, &info.free, &info.total);
    return info;
  }

  void* allocate(std::size_t bytes) const override {
    CUdeviceptr address = 0;
    const CUresult result = driver().cuMemAlloc(&address, bytes);
    // The driver calls a size beyond its address space an invalid value.
    if (result == CUDA_ERROR_OUT_OF_MEMORY || result == CUDA_ERROR_INVALID_VALUE) {
      fail(ErrorCode::out_of_memory, "cannot allocate ", bytes, " bytes on GPU ", current(),
           ", which has ", memory().free, " free");
    }
    check_cuda(result, "cuMemAlloc");
    return as_pointer(address);
  }

  void queue_copy(void* to, const void* from, std::size_t bytes, Stream stream) const override {
    WEFT_CUDA(cuMemcpyAsync, device_address(to), device_address(from), bytes, cuda_stream(stream));
  }
  void queue_zero(void* data, std::size_t bytes, Stream stream) const override {
    WEFT_CUDA(cuMemsetD8Async, device_address(data), 0, bytes, cuda_stream(stream));
  }
  void synchronize(Stream stream) const override {
    WEFT_CUDA(cuStreamSynchronize, cuda_stream(stream));
  }
  bool capturing(Stream stream) const override {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    WEFT_CUDA(cuStreamIsCapturing, cuda_stream(stream), &status);
    return status != CU_STREAM_CAPTURE_STATUS_NONE;
  }
};

/// The loader counts what it has loaded, so its list is read again only after a change.
bool driver_is_mapped() {
  struct Scan {
    unsigned long long loads = 0;
    bool first = true;
    bool found = false;
  };
  thread_local Scan scan;
  scan.first = true;
  const auto visit = [](dl_phdr_info* object, std::size_t, void*) {
    if (scan.found || (scan.first && object->dlpi_adds == scan.loads)) return 1;
    scan = {object->dlpi_adds, false,
            std::string_view(object->dlpi_name).find("/libcuda.so") != std::string_view::npos};
    return 0;
  };
  dl_iterate_phdr(visit, nullptr);
  return scan.found;
}

/// Starting the driver takes a while and forbids `fork`, so a host job must not do it in passing.
bool driver_is_started() {
  if (!driver_is_mapped()) return false;
  static const auto count_gpus = reinterpret_cast<decltype(&cuDeviceGetCount)>(
      Library({"libcuda.so.1"}).find("cuDeviceGetCount"));
  int count = 0;
  return count_gpus != nullptr && count_gpus(&count) == CUDA_SUCCESS;
}

}  // namespace

std::optional<std::string> gpu_obstacle() { return driver_obstacle(); }

const Gpus* started_gpus() {
  static const auto* gpus = new CudaGpus;
  static std::atomic<bool> started = false;
  if (!started && driver_is_started() && !driver_obstacle()) started = true;
  return started ? gpus : nullptr;
}

}  // namespace weft::detail
