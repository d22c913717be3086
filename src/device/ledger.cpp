#include "device/ledger.hpp"

#include <algorithm>
#include <array>
#include <list>
#include <mutex>

#include "weft/device.hpp"

namespace weft::detail {
namespace {

std::mutex ledger_mutex;

Allocations& ledger_of(Device device) {
  static std::array<Allocations, 2> ledgers;
  return ledgers[device == Device::gpu ? 1 : 0];
}

struct Retired {
  std::shared_ptr<void> resources;
  std::function<bool()> unused;
};

/// Never destroyed: peers may outlast this process.
std::list<Retired>& retired_list() {
  static auto* list = new std::list<Retired>;
  return *list;
}

}  // namespace

std::shared_ptr<void> counted(void* data, std::size_t bytes, Device device,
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

void retire(std::shared_ptr<void> resources, std::function<bool()> unused) {
  {
    const std::lock_guard lock(ledger_mutex);
    retired_list().push_back({std::move(resources), std::move(unused)});
  }
  collect_retired();
}

void collect_retired() {
  // Declared first, so that it frees after the lock is gone.
  std::list<Retired> doomed;
  const std::lock_guard lock(ledger_mutex);
  std::list<Retired>& list = retired_list();
  for (auto next = list.begin(); next != list.end();) {
    const auto entry = next++;
    if (entry->unused()) doomed.splice(doomed.end(), list, entry);
  }
}

}  // namespace weft::detail

namespace weft::inline WEFT_ABI {

Allocations allocations(Device device) {
  if (device == Device::gpu) detail::collect_retired();
  const std::lock_guard lock(detail::ledger_mutex);
  return detail::ledger_of(device);
}

}  // namespace weft::inline WEFT_ABI
