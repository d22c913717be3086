// A CUDA driver whose four GPUs are host memory. Variables say what else it is like.

#include <cuda.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <vector>

namespace {

constexpr std::size_t block_bytes = 2 << 20;
/// The context of GPU n is the address n + 1.
std::vector<CUcontext> contexts{nullptr};
/// The file behind each block.
std::map<CUdeviceptr, int> files;

int setting(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::atoi(text) : 0;
}

template <class Value>
CUresult answer(Value* place, Value value) {
  *place = value;
  return CUDA_SUCCESS;
}

CUresult map_block(CUdeviceptr* address, int file) {
  void* data = mmap(nullptr, block_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (data == MAP_FAILED) return CUDA_ERROR_OUT_OF_MEMORY;
  files[std::bit_cast<CUdeviceptr>(data)] = file;
  return answer(address, std::bit_cast<CUdeviceptr>(data));
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuDriverGetVersion(int* version) { return answer(version, setting("MOCK_DRIVER")); }
CUresult cuDeviceGetCount(int* count) { return answer(count, 4); }
CUresult cuDeviceGet(CUdevice* device, int number) { return answer(device, number); }
CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  return answer(uuid, {{static_cast<char>(device)}});
}

/// GPUs 0 and 1 have compute capability 9.0, GPU 2 has 7.0, and GPU 3 has 6.0.
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice device) {
  if (which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) {
    return answer(value, device < 2 ? 9 : 9 - device);
  }
  return answer(value, which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? 0 : 1);
}
CUresult cuDeviceCanAccessPeer(int* can, CUdevice, CUdevice) { return answer(can, 1); }

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return answer(context, std::bit_cast<CUcontext>(device + std::size_t{1}));
}
CUresult cuCtxGetCurrent(CUcontext* context) { return answer(context, contexts.back()); }
CUresult cuCtxSetCurrent(CUcontext context) { return answer(&contexts.back(), context); }
CUresult cuCtxPushCurrent(CUcontext context) { return answer(&contexts.emplace_back(), context); }
CUresult cuCtxPopCurrent(CUcontext*) {
  contexts.pop_back();
  return CUDA_SUCCESS;
}
CUresult cuCtxGetDevice(CUdevice* device) {
  return answer(device, static_cast<int>(std::bit_cast<std::size_t>(contexts.back()) - 1));
}

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) {
  const int file = memfd_create("gpu", 0);
  if (bytes > block_bytes || ftruncate(file, block_bytes) != 0) return CUDA_ERROR_OUT_OF_MEMORY;
  return map_block(address, file);
}
CUresult cuIpcGetMemHandle(CUipcMemHandle* handle, CUdeviceptr address) {
  std::snprintf(handle->reserved, sizeof handle->reserved, "/proc/%d/fd/%d", getpid(),
                files.at(address));
  return CUDA_SUCCESS;
}
/// With the IOMMU on, a peer's memory reads as zeros.
CUresult cuIpcOpenMemHandle(CUdeviceptr* address, CUipcMemHandle handle, unsigned) {
  if (setting("MOCK_IOMMU") != 0) return cuMemAlloc(address, block_bytes);
  return map_block(address, open(handle.reserved, O_RDWR));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
