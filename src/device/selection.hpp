#pragma once

#include <optional>
#include <string>

#include "comm/channel.hpp"
#include "weft/device.hpp"

namespace weft::detail {

struct DeviceChoice {
  Device device = Device::cpu;
  /// The GPU's number, or -1.
  int number = -1;
  /// Why a GPU was asked for and is not used.
  std::optional<std::string> fallback;
};

/// Collective. Applies `WEFT_DEVICE` and `WEFT_REQUIRE_DEVICE`, picks this rank's GPU, and gives
/// all ranks the same kind of device. A request for the host loads no CUDA library.
DeviceChoice choose_device(Channel& channel, Device wanted, bool required);

/// The same choice, without a warning and without changing what `is_fallback` says.
DeviceChoice probe_device(Channel& channel, const DeviceOptions& options);

/// What `Device::gpu` means on this thread, chosen now if nothing has chosen before.
DeviceChoice default_gpu();

/// Makes a plan's GPU current on this thread for a scope. For the host it does nothing.
class DeviceScope {
 public:
  explicit DeviceScope(const DeviceChoice& choice);
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();

 private:
  bool pushed_ = false;
  int outer_ = host_device;
};

/// Whether code on that device can use the memory at `data`. It loads no CUDA library.
bool reachable(const void* data, const DeviceChoice& choice);

/// Whether work on that stream is being captured, not run. Inside the `DeviceScope` of `choice`.
bool records_graph(Stream stream, const DeviceChoice& choice);

MemoryInfo memory_of(const DeviceChoice& choice);

/// The model of the processor or GPU, for the key of saved tuning.
std::string hardware_name(const DeviceChoice& choice);

}  // namespace weft::detail
