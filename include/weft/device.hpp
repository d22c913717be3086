#pragma once

#include <mpi.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "weft/choices.hpp"

namespace weft::inline WEFT_ABI {

/// The number that stands for the host. GPUs count from 0, as in CUDA.
inline constexpr int host_device = -1;

struct DeviceOptions {
  Device device = Device::gpu;
  /// Without a usable GPU, fail in place of falling back to the host.
  bool require_device = false;
  /// The default is the GPU that the application has made current or, without one, the rank
  /// within the node modulo the number of GPUs.
  std::optional<int> number{};
};

/// Collective. Picks this rank's GPU and makes it current, or falls back to the host on all ranks,
/// and returns which. Plans do the same when they need to, so the call is optional. It may be
/// repeated.
WEFT_API Device initialize_device(MPI_Comm comm, const DeviceOptions& options = {});
/// For this process alone. MPI need not be initialised.
WEFT_API Device initialize_device(const DeviceOptions& options = {});

/// Whether a GPU was asked for and the host stands in. False in a build without GPU support.
WEFT_API bool is_fallback();
/// The usable GPUs that this process sees.
WEFT_API int device_count();
/// `host_device` until a GPU is in use, and after a fallback.
WEFT_API int current_device();
/// Chooses the GPU of later plans and arrays, as `cudaSetDevice` does. After `host_device`,
/// requests for a GPU get the host, without a warning.
WEFT_API void set_device(int number);
WEFT_API Device device_type();

struct MemoryInfo {
  std::size_t free = 0;
  std::size_t total = 0;
};

/// In bytes, of the current device.
WEFT_API MemoryInfo memory_info();
/// Appends the line "tag free total" to a file.
WEFT_API void log_memory(const std::string& path, std::string_view tag);

/// The memory that Weft holds in this process, apart from host memory shared between ranks.
struct Allocations {
  std::size_t live_count = 0;
  std::size_t live_bytes = 0;
  std::size_t peak_count = 0;
  std::size_t peak_bytes = 0;
};

/// After a fallback, what was asked for on the GPU counts for the host.
WEFT_API Allocations allocations(Device device);

/// Some lines about the current device, each starting with `prefix`.
WEFT_API std::string describe_device(std::string_view prefix = "");

/// An engine or a transport on one kind of device.
template <class Choice>
struct Capability {
  Choice name{};
  Device device = Device::cpu;
  /// Why it cannot be used. Empty if it can.
  std::string obstacle{};
};

struct RankCapabilities {
  int rank = 0;
  std::string host{};
  /// The cores that the rank may run on, and their model.
  int cores = 0;
  std::string processor{};
  /// Where a plan with the same device options runs.
  Device device = Device::cpu;
  int device_number = host_device;
  std::string device_name{};
  MemoryInfo memory{};
  /// Why no GPU is used. Empty if one is.
  std::string gpu_obstacle{};
  std::vector<Capability<Engine>> engines{};
  std::vector<Capability<Transport>> transports{};
};

/// Collective. What each rank of `comm` can use, returned on all of them. It prints no warning.
WEFT_API std::vector<RankCapabilities> capabilities(MPI_Comm comm,
                                                    const DeviceOptions& options = {});

}  // namespace weft::inline WEFT_ABI
