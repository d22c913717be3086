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

/// Makes a GPU current, and lets this thread load modules during the capture of a graph.
class LoadingScope {
 public:
  explicit LoadingScope(int gpu) {
    WEFT_CUDA(cuCtxPushCurrent, primary_context(gpu));
    driver().cuThreadExchangeStreamCaptureMode(&mode_);
  }
  LoadingScope(const LoadingScope&) = delete;
  LoadingScope& operator=(const LoadingScope&) = delete;
  ~LoadingScope() {
    driver().cuThreadExchangeStreamCaptureMode(&mode_);
    CUcontext context = nullptr;
    driver().cuCtxPopCurrent(&context);
  }

 private:
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

CUlaunchConfig config_of(const Launch& launch) {
  return {static_cast<unsigned>(launch.blocks),      1, 1,
          static_cast<unsigned>(launch.threads),     1, 1,
          static_cast<unsigned>(launch.shared_bytes)};
}

/// Graphs record an early launch only from CUDA 12.3 on.
bool launches_early(const GpuProperties& gpu) {
  static const int version = [] {
    int number = 0;
    WEFT_CUDA(cuDriverGetVersion, &number);
    return number;
  }();
  return gpu.architecture >= 90 && version >= 12030;
}

}  // namespace

std::string compile_kernel(const KernelSource& source, int architecture) {
  Compilation compilation =
      compile_cuda(source.text, kernel_files, architecture, source.callbacks.empty());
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
  const std::lock_guard lock(mutex);
  std::erase_if(*in_use, [](const auto& entry) { return entry.second.expired(); });
  auto kernel = (*in_use)[key].lock();
  if (!kernel) (*in_use)[key] = kernel = std::make_shared<Kernel>(source, gpu);
  return kernel;
}

Kernel::~Kernel() {
  if (module_ != nullptr) with_gpu(gpu_.number, [&] { driver().cuModuleUnload(module_); });
}

void Kernel::load_module() const {
  const std::string key = concat(kernel_digest, " ", gpu_.architecture, "\n", source_.text);
  // The key does not cover files of the user's own.
  const bool cacheable =
      source_.callbacks.empty() || source_.text.find("#include \"/") == std::string::npos;
  const auto from_cache = [&] {
    const auto binary = read_cached(key);
    // A newer toolkit may have made it, and then this driver refuses it.
    return cached_ = binary && driver().cuModuleLoadData(&module_, binary->data()) == CUDA_SUCCESS;
  };
  std::optional<CacheLock> lock;
  if (cacheable) {
    if (from_cache()) return;
    lock.emplace(key);
    if (from_cache()) return;
  }
  const std::string binary = compile_kernel(source_, gpu_.architecture);
  cached_ = cacheable && write_cached(key, binary);
  lock.reset();
  WEFT_CUDA(cuModuleLoadData, &module_, binary.data());
}

void Kernel::load() const {
  if (loaded()) return;
  const std::lock_guard lock(mutex_);
  if (loaded()) return;
  const LoadingScope scope(gpu_.number);
  if (module_ == nullptr) load_module();
  CUfunction function = nullptr;
  WEFT_CUDA(cuModuleGetFunction, &function, module_, "weft_kernel");
  int fixed_bytes = 0;
  WEFT_CUDA(cuFuncGetAttribute, &fixed_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function);
  WEFT_CUDA(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
            static_cast<int>(gpu_.shared_bytes_per_block) - fixed_bytes);
  if (source_.cluster > 0) {
    WEFT_CUDA(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
  }
  function_ = function;
}

void Kernel::launch(const Launch& launch, std::span<Index> words, Stream stream) const {
  if (launch.blocks > std::numeric_limits<int>::max()) {
    fail(ErrorCode::unavailable, "a kernel needs ", launch.blocks,
         " blocks, more than CUDA allows");
  }
  load();
  CUlaunchAttribute early{CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION};
  early.value.programmaticStreamSerializationAllowed = 1;
  CUlaunchConfig config = config_of(launch);
  config.hStream = cuda_stream(stream);
  config.attrs = &early;
  config.numAttrs = launch.early && launches_early(gpu_) ? 1 : 0;
  void* arguments = words.data();
  WEFT_CUDA(cuLaunchKernelEx, &config, function_, &arguments, nullptr);
}

bool Kernel::has_room_for_cluster(const Launch& launch) const {
  load();
  const CUlaunchConfig config = config_of(launch);
  int clusters = 0;
  return driver().cuOccupancyMaxActiveClusters(&clusters, function_, &config) == CUDA_SUCCESS &&
         clusters > 0;
}

void add_loading(const std::shared_ptr<const Kernel>& kernel, Preparations& preparations) {
  if (kernel && !kernel->loaded()) preparations.emplace_back([kernel] { kernel->load(); });
}

std::shared_ptr<void> upload(std::span<const std::byte> bytes) {
  std::shared_ptr<void> memory = allocate(bytes.size(), Device::gpu);
  copy_bytes(memory.get(), bytes.data(), bytes.size());
  return memory;
}

}  // namespace weft::detail
