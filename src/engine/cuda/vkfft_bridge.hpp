#pragma once

// Includes VkFFT with its calls redirected to the driver and NVRTC that Weft loads at run time.
// The macros stay defined, so this must be a file's last include.

#include <cuComplex.h>
#include <cuda_runtime.h>
#include <nvrtc.h>

#include <cstring>

#include "device/cuda/driver.hpp"
#include "device/cuda/nvrtc.hpp"

namespace weft::detail::vkfft {

/// Of the call under way on this thread.
inline thread_local CUstream current_stream = nullptr;

inline cudaError_t status(CUresult result) {
  return result == CUDA_SUCCESS ? cudaSuccess : cudaErrorUnknown;
}

inline cudaError_t allocate(void** data, std::size_t bytes) {
  return status(driver().cuMemAlloc(reinterpret_cast<CUdeviceptr*>(data), bytes));
}
inline cudaError_t release(void* data) { return status(driver().cuMemFree(device_address(data))); }
inline cudaError_t wait() { return status(driver().cuCtxSynchronize()); }
inline cudaError_t copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind /*kind*/) {
  const CUresult result = driver().cuMemcpyHtoD(device_address(to), from, bytes);
  return result == CUDA_SUCCESS ? wait() : status(result);
}

/// VkFFT would set a kernel's constants outside the order of the stream.
inline CUresult set_constants(CUdeviceptr to, const void* from, std::size_t bytes) {
  CUresult result = CUDA_SUCCESS;
  for (std::size_t at = 0; at < bytes && result == CUDA_SUCCESS; at += sizeof(unsigned)) {
    unsigned word = 0;
    std::memcpy(&word, static_cast<const char*>(from) + at, sizeof word);
    result = driver().cuMemsetD32Async(to + at, word, 1, current_stream);
  }
  return result;
}

}  // namespace weft::detail::vkfft

#undef cuMemcpyHtoD
#define cuMemcpyHtoD ::weft::detail::vkfft::set_constants
#define cudaMalloc ::weft::detail::vkfft::allocate
#define cudaFree ::weft::detail::vkfft::release
#define cudaMemcpy ::weft::detail::vkfft::copy
#define cudaDeviceSynchronize ::weft::detail::vkfft::wait
// Events serve only plans with several streams.
#define cudaEventCreate(...) cudaErrorNotSupported
#define cudaEventDestroy(...) cudaErrorNotSupported
#define cudaEventRecord(...) cudaErrorNotSupported
#define cudaEventSynchronize(...) cudaErrorNotSupported

#define cuDeviceGetAttribute ::weft::detail::driver().cuDeviceGetAttribute
#define cuFuncSetAttribute ::weft::detail::driver().cuFuncSetAttribute
#define cuLaunchKernel ::weft::detail::driver().cuLaunchKernel
#define cuModuleGetFunction ::weft::detail::driver().cuModuleGetFunction
#define cuModuleUnload ::weft::detail::driver().cuModuleUnload
#define cuModuleLoadDataEx(module, image, ...) \
  ::weft::detail::driver().cuModuleLoadData(module, image)
#define cuModuleGetGlobal_v2 ::weft::detail::driver().cuModuleGetGlobal_v2

#define nvrtcCreateProgram WEFT_NVRTC_FUNCTION(nvrtcCreateProgram)
#define nvrtcCompileProgram WEFT_NVRTC_FUNCTION(nvrtcCompileProgram)
#define nvrtcDestroyProgram WEFT_NVRTC_FUNCTION(nvrtcDestroyProgram)
#define nvrtcGetErrorString WEFT_NVRTC_FUNCTION(nvrtcGetErrorString)
#define nvrtcGetProgramLog WEFT_NVRTC_FUNCTION(nvrtcGetProgramLog)
#define nvrtcGetPTX WEFT_NVRTC_FUNCTION(nvrtcGetPTX)
#define nvrtcGetPTXSize WEFT_NVRTC_FUNCTION(nvrtcGetPTXSize)

#define VKFFT_BACKEND 1
#include <vkFFT.h>
