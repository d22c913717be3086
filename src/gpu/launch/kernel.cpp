#include "gpu/launch/kernel.hpp"

#include <limits>
#include <map>
#include <mutex>

#include "base/fail.hpp"
#include "device/cuda/nvrtc.hpp"
#include "gpu/launch/cache.hpp"
#include "weft/memory.hpp"

namespace weft::detail {
namespace {

#include "kernel_files.inc"

std::shared_ptr<Kernel> load_kernel(const KernelSource& source, int architecture) {
  const std::string key = concat(kernel_digest, " ", architecture, "\n", source.text);
  // The key does not cover files of the user's own.
  const bool cacheable =
      source.callbacks.empty() || source.text.find("#include \"/") == std::string::npos;
  CUmodule module = nullptr;
  if (const auto binary = cacheable ? read_cached(key) : std::nullopt) {
    // A newer toolkit may have made it, and then this driver refuses it.
    if (driver().cuModuleLoadData(&module, binary->data()) == CUDA_SUCCESS) {
      return std::make_shared<Kernel>(module, true);
    }
  }
  const std::string binary = compile_kernel(source, architecture);
  WEFT_CUDA(cuModuleLoadData, &module, binary.data());
  return std::make_shared<Kernel>(module, cacheable && write_cached(key, binary));
}

}  // namespace

std::string compile_kernel(const KernelSource& source, int architecture) {
  Compilation compilation = compile_cuda(source.text, kernel_files, architecture);
  if (!compilation.binary.empty()) return std::move(compilation.binary);
  if (source.callbacks.empty()) {
    fail(ErrorCode::internal, "a generated kernel did not compile:\n", compilation.log);
  }
  fail(ErrorCode::callback, "the CUDA callback ", source.callbacks, " did not compile:\n",
       compilation.log);
}

std::shared_ptr<const Kernel> Kernel::of(const KernelSource& source) {
  static std::mutex mutex;
  static auto* in_use = new std::map<std::string, std::weak_ptr<const Kernel>>;
  const GpuProperties& gpu = gpu_properties();
  const std::string key = concat(gpu.number, " ", source.text);
  {
    const std::lock_guard lock(mutex);
    std::erase_if(*in_use, [](const auto& entry) { return entry.second.expired(); });
    if (auto kernel = (*in_use)[key].lock()) return kernel;
  }
  const std::shared_ptr<Kernel> kernel = load_kernel(source, gpu.architecture);
  WEFT_CUDA(cuModuleGetFunction, &kernel->function_, kernel->module_, "weft_kernel");
  int fixed_bytes = 0;
  WEFT_CUDA(cuFuncGetAttribute, &fixed_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
            kernel->function_);
  WEFT_CUDA(cuFuncSetAttribute, kernel->function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
            static_cast<int>(gpu.shared_bytes_per_block) - fixed_bytes);
  if (source.cluster > 0) {
    WEFT_CUDA(cuFuncSetAttribute, kernel->function_,
              CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
  }
  const std::lock_guard lock(mutex);
  (*in_use)[key] = kernel;
  return kernel;
}

Kernel::Kernel(CUmodule module, bool cached)
    : module_(module), gpu_(context_device()), cached_(cached) {}

Kernel::~Kernel() {
  with_gpu(gpu_, [&] { driver().cuModuleUnload(module_); });
}

void Kernel::launch(const Launch& launch, std::span<Index> words, Stream stream) const {
  if (launch.blocks > std::numeric_limits<int>::max()) {
    fail(ErrorCode::unavailable, "a kernel needs ", launch.blocks,
         " blocks, more than CUDA allows");
  }
  void* arguments = words.data();
  WEFT_CUDA(cuLaunchKernel, function_, static_cast<unsigned>(launch.blocks), 1, 1, launch.threads,
            1, 1, static_cast<unsigned>(launch.shared_bytes), cuda_stream(stream), &arguments,
            nullptr);
}

bool Kernel::has_room_for_cluster(const Launch& launch) const {
  const CUlaunchConfig config{static_cast<unsigned>(launch.blocks),      1, 1,
                              static_cast<unsigned>(launch.threads),     1, 1,
                              static_cast<unsigned>(launch.shared_bytes)};
  int clusters = 0;
  return driver().cuOccupancyMaxActiveClusters(&clusters, function_, &config) == CUDA_SUCCESS &&
         clusters > 0;
}

std::shared_ptr<void> upload(std::span<const std::byte> bytes) {
  std::shared_ptr<void> memory = allocate(bytes.size(), Device::gpu);
  copy_bytes(memory.get(), bytes.data(), bytes.size());
  return memory;
}

}  // namespace weft::detail
