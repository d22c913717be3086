#include <cerrno>
#include <cstring>
#include <fstream>

#include "base/fail.hpp"
#include "device/gpus.hpp"
#include "device/host.hpp"
#include "device/ledger.hpp"
#include "device/selection.hpp"
#include "weft/device.hpp"

namespace weft::detail {

MemoryInfo memory_of(const DeviceChoice& choice) {
  if (choice.device == Device::cpu) return host_memory();
  collect_retired();
  const DeviceScope scope(choice);
  return started_gpus()->memory();
}

}  // namespace weft::detail

namespace weft::inline WEFT_ABI {
namespace {

detail::DeviceChoice current_choice() { return {device_type(), current_device(), {}}; }

std::string mebibytes(std::size_t bytes) { return detail::concat(bytes >> 20, " MiB"); }

}  // namespace

MemoryInfo memory_info() { return detail::memory_of(current_choice()); }

void log_memory(const std::string& path, std::string_view tag) {
  const MemoryInfo memory = memory_info();
  std::ofstream file(path, std::ios::app);
  // One write, so that the lines of ranks that share the file stay whole.
  file << detail::concat(tag, " ", memory.free, " ", memory.total, "\n") << std::flush;
  if (!file) detail::fail(ErrorCode::io, "cannot append to ", path, ": ", std::strerror(errno));
}

std::string describe_device(std::string_view prefix) {
  const detail::DeviceChoice choice = current_choice();
  const MemoryInfo memory = detail::memory_of(choice);
  const Allocations held = allocations(choice.device);
  std::string text;
  const auto line = [&](const auto&... parts) { text += detail::concat(prefix, parts..., "\n"); };
  line("host: ", detail::host_name());
  if (choice.device == Device::gpu) {
    line("device: gpu ", choice.number, " of ", device_count());
  } else {
    line("device: cpu", is_fallback() ? " (fallback)" : "");
  }
  line("model: ", detail::hardware_name(choice));
  line("memory: ", mebibytes(memory.free), " free of ", mebibytes(memory.total));
  line("allocations: ", held.live_count, " live with ", held.live_bytes, " bytes, at most ",
       held.peak_count, " and ", held.peak_bytes, " bytes");
  return text;
}

}  // namespace weft::inline WEFT_ABI
