#pragma once

#include <cuda.h>

#include <bit>
#include <cstddef>
#include <optional>
#include <string>

#include "weft/choices.hpp"

// The driver functions that Weft calls. Each must exist in the drivers of CUDA 12.0.
#define WEFT_DRIVER_FUNCTIONS(X)       \
  X(cuInit)                            \
  X(cuDriverGetVersion)                \
  X(cuGetErrorName)                    \
  X(cuGetErrorString)                  \
  X(cuDeviceGet)                       \
  X(cuDeviceGetCount)                  \
  X(cuDeviceGetName)                   \
  X(cuDeviceGetUuid)                   \
  X(cuDeviceGetAttribute)              \
  X(cuDeviceCanAccessPeer)             \
  X(cuDevicePrimaryCtxRetain)          \
  X(cuCtxGetCurrent)                   \
  X(cuCtxSetCurrent)                   \
  X(cuCtxPushCurrent)                  \
  X(cuCtxPopCurrent)                   \
  X(cuCtxGetDevice)                    \
  X(cuCtxSynchronize)                  \
  X(cuCtxGetStreamPriorityRange)       \
  X(cuMemAlloc)                        \
  X(cuMemFree)                         \
  X(cuMemHostAlloc)                    \
  X(cuMemFreeHost)                     \
  X(cuMemGetInfo)                      \
  X(cuPointerGetAttributes)            \
  X(cuMemcpyAsync)                     \
  X(cuMemcpyHtoD)                      \
  X(cuMemsetD8Async)                   \
  X(cuMemsetD32Async)                  \
  X(cuStreamCreate)                    \
  X(cuStreamCreateWithPriority)        \
  X(cuStreamDestroy)                   \
  X(cuStreamSynchronize)               \
  X(cuStreamWaitEvent)                 \
  X(cuStreamIsCapturing)               \
  X(cuStreamBeginCapture)              \
  X(cuStreamEndCapture)                \
  X(cuEventCreate)                     \
  X(cuEventDestroy)                    \
  X(cuEventRecord)                     \
  X(cuEventQuery)                      \
  X(cuIpcGetMemHandle)                 \
  X(cuIpcOpenMemHandle)                \
  X(cuIpcCloseMemHandle)               \
  X(cuIpcGetEventHandle)               \
  X(cuIpcOpenEventHandle)              \
  X(cuModuleLoadData)                  \
  X(cuModuleUnload)                    \
  X(cuModuleGetGlobal)                 \
  X(cuModuleGetFunction)               \
  X(cuFuncGetAttribute)                \
  X(cuFuncSetAttribute)                \
  X(cuOccupancyMaxActiveClusters)      \
  X(cuLaunchKernel)                    \
  X(cuLaunchKernelEx)                  \
  X(cuThreadExchangeStreamCaptureMode) \
  X(cuGraphInstantiateWithFlags)       \
  X(cuGraphLaunch)                     \
  X(cuGraphDestroy)                    \
  X(cuGraphExecDestroy)

/// Calls a driver function, as in `WEFT_CUDA(cuMemAlloc, &pointer, bytes)`, and throws if it fails.
#define WEFT_CUDA(function, ...) \
  ::weft::detail::check_cuda(::weft::detail::driver().function(__VA_ARGS__), #function)

namespace weft::detail {

/// The CUDA driver API under its own names.
struct Driver {
#define WEFT_DECLARE(function) decltype(&::function) function = nullptr;
  WEFT_DRIVER_FUNCTIONS(WEFT_DECLARE)
#undef WEFT_DECLARE
};

/// Loads and initialises the driver, once. Says why no GPU can be used, or nothing.
const std::optional<std::string>& driver_obstacle();
/// Throws `ErrorCode::unavailable` where there is an obstacle.
const Driver& driver();

/// Whether a driver is installed that is too old for the libraries of CUDA 13. It starts nothing.
bool driver_predates_cuda_13();

/// Throws `ErrorCode::out_of_memory` or `ErrorCode::device`, naming the call and the cause.
void check_cuda(CUresult result, const char* call);

/// The context that the CUDA runtime uses too. It is kept until the process ends.
CUcontext primary_context(int number);
/// The GPU of this thread's context, or -1.
int context_device();

/// For destructors, which may run on any thread: does `work` with that GPU current, or not at all
/// if the driver has shut down.
template <class Work>
void with_gpu(int number, Work&& work) noexcept {
  CUcontext context = primary_context(number);
  if (driver().cuCtxPushCurrent(context) != CUDA_SUCCESS) return;
  work();
  driver().cuCtxPopCurrent(&context);
}

struct GpuProperties {
  int number = 0;
  std::string name;
  /// The same in every process, whatever the GPU's number.
  std::string uuid;
  /// 90 for compute capability 9.0.
  int architecture = 0;
  int multiprocessors = 0;
  int threads_per_multiprocessor = 0;
  int registers_per_multiprocessor = 0;
  /// What a kernel may opt in to.
  std::size_t shared_bytes_per_block = 0;
  std::size_t shared_bytes_per_multiprocessor = 0;
  std::size_t l2_bytes = 0;
  bool ipc_events = false;
};

const GpuProperties& gpu_properties(int number);
/// Of the GPU of this thread's context, as inside a `DeviceScope`.
const GpuProperties& gpu_properties();

inline CUdeviceptr device_address(const void* data) { return reinterpret_cast<CUdeviceptr>(data); }
inline std::byte* as_pointer(CUdeviceptr address) { return std::bit_cast<std::byte*>(address); }
inline CUstream cuda_stream(Stream stream) { return static_cast<CUstream>(stream); }

}  // namespace weft::detail
