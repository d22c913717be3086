#include "device/ledger.hpp"

#include <algorithm>
#include <array>
#include <mutex>

#include "weft/device.hpp"

namespace weft {
namespace {

std::mutex ledger_mutex;

Allocations& ledger_of(Device device) {
  static std::array<Allocations, 2> ledgers;
  return ledgers[device == Device::gpu ? 1 : 0];
}

}  // namespace

std::shared_ptr<void> detail::counted(void* data, std::size_t bytes, Device device,
                                      std::function<void(void*)> release) {
  Allocations& ledger = ledger_of(device);
  {
    const std::lock_guard lock(ledger_mutex);
    ledger.peak_count = std::max(ledger.peak_count, ++ledger.live_count);
    ledger.peak_bytes = std::max(ledger.peak_bytes, ledger.live_bytes += bytes);
  }
  return {data, [&ledger, bytes, release = std::move(release)](void* owned) {
            release(owned);
            const std::lock_guard lock(ledger_mutex);
            --ledger.live_count;
            ledger.live_bytes -= bytes;
          }};
}

Allocations allocations(Device device) {
  const std::lock_guard lock(ledger_mutex);
  return ledger_of(device);
}

}  // namespace weft
