#include "device/cuda/driver.hpp"

#include <array>
#include <map>
#include <mutex>

#include "base/fail.hpp"
#include "device/library.hpp"

namespace weft::detail {
namespace {

struct LoadedDriver {
  Driver functions;
  std::optional<std::string> obstacle;
};

std::string describe_result(const Driver& functions, CUresult result) {
  const char* name = nullptr;
  const char* text = nullptr;
  functions.cuGetErrorName(result, &name);
  functions.cuGetErrorString(result, &text);
  if (name == nullptr || text == nullptr) return concat("error ", static_cast<int>(result));
  return concat(text, " (", name, ")");
}

LoadedDriver load_driver() {
  LoadedDriver loaded;
  Driver& functions = loaded.functions;
  try {
    const Library library({"libcuda.so.1"});
    if (!library) return {{}, concat("no NVIDIA driver: ", library.problem())};
// cuda.h renames functions to their current versions, so a name is expanded before it is quoted.
#define WEFT_QUOTE(name) #name
#define WEFT_BIND(function) library.bind(functions.function, WEFT_QUOTE(function));
    WEFT_DRIVER_FUNCTIONS(WEFT_BIND)
#undef WEFT_BIND
#undef WEFT_QUOTE
  } catch (const Error& error) {
    return {{}, error.what()};
  }
  int count = 0;
  if (const CUresult result = functions.cuInit(0); result != CUDA_SUCCESS) {
    loaded.obstacle = concat("CUDA did not start: ", describe_result(functions, result));
  } else if (functions.cuDeviceGetCount(&count) != CUDA_SUCCESS || count == 0) {
    loaded.obstacle = "CUDA sees no GPU";
  }
  return loaded;
}

// Never destroyed, like the tables below: a user's static plan may need them after `main`.
const LoadedDriver& loaded_driver() {
  static const auto* loaded = new LoadedDriver(load_driver());
  return *loaded;
}

CUdevice device_handle(int number) {
  CUdevice device = 0;
  WEFT_CUDA(cuDeviceGet, &device, number);
  return device;
}

GpuProperties read_properties(int number) {
  const CUdevice device = device_handle(number);
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    WEFT_CUDA(cuDeviceGetAttribute, &value, which, device);
    return value;
  };
  const auto bytes = [&](CUdevice_attribute which) {
    return static_cast<std::size_t>(attribute(which));
  };
  std::array<char, 256> name{};
  WEFT_CUDA(cuDeviceGetName, name.data(), static_cast<int>(name.size()), device);
  CUuuid uuid{};
  WEFT_CUDA(cuDeviceGetUuid, &uuid, device);
  return {
      .number = number,
      .name = name.data(),
      .uuid = std::string(uuid.bytes, sizeof uuid.bytes),
      .architecture = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                      attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
      .multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
      .threads_per_multiprocessor = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
      .registers_per_multiprocessor =
          attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),
      .shared_bytes_per_block = bytes(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
      .shared_bytes_per_multiprocessor =
          bytes(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
      .l2_bytes = bytes(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
      .ipc_events = attribute(CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED) != 0,
  };
}

CUcontext retain_context(int number) {
  CUcontext context = nullptr;
  WEFT_CUDA(cuDevicePrimaryCtxRetain, &context, device_handle(number));
  return context;
}

template <auto make>
const auto& once_per_gpu(int number) {
  static std::mutex mutex;
  static auto* values = new std::map<int, decltype(make(0))>;
  const std::lock_guard lock(mutex);
  auto found = values->find(number);
  if (found == values->end()) found = values->emplace(number, make(number)).first;
  return found->second;
}

}  // namespace

const std::optional<std::string>& driver_obstacle() { return loaded_driver().obstacle; }

const Driver& driver() {
  const LoadedDriver& loaded = loaded_driver();
  if (loaded.obstacle) fail(ErrorCode::unavailable, *loaded.obstacle);
  return loaded.functions;
}

bool driver_predates_cuda_13() {
  const auto get_version = reinterpret_cast<decltype(&cuDriverGetVersion)>(
      Library({"libcuda.so.1"}).find("cuDriverGetVersion"));
  int version = 0;
  return get_version != nullptr && get_version(&version) == CUDA_SUCCESS && version < 13000;
}

void check_cuda(CUresult result, const char* call) {
  if (result == CUDA_SUCCESS) return;
  fail(result == CUDA_ERROR_OUT_OF_MEMORY ? ErrorCode::out_of_memory : ErrorCode::device, call,
       " failed: ", describe_result(driver(), result));
}

CUcontext primary_context(int number) { return once_per_gpu<retain_context>(number); }

int context_device() {
  // Asking for the device of no context is an error, which compute-sanitizer would report.
  CUcontext context = nullptr;
  if (driver().cuCtxGetCurrent(&context) != CUDA_SUCCESS || context == nullptr) return -1;
  CUdevice device = 0;
  return driver().cuCtxGetDevice(&device) == CUDA_SUCCESS ? device : -1;
}

const GpuProperties& gpu_properties(int number) { return once_per_gpu<read_properties>(number); }

const GpuProperties& gpu_properties() {
  const int number = context_device();
  if (number < 0) fail(ErrorCode::internal, "no GPU is current on this thread");
  return gpu_properties(number);
}

}  // namespace weft::detail
