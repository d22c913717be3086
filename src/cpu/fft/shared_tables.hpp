#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <tuple>

#include "cpu/kernels.hpp"

namespace weft::detail::cpu {

/// A `Tables(kernels, arguments...)`, which all axes, directions and plans with the same arguments
/// share for as long as one of them lives.
template <class Tables, class... Arguments>
std::shared_ptr<const Tables> shared_tables(const Kernels& kernels, Arguments... arguments) {
  static std::mutex mutex;
  static std::map<std::tuple<const Kernels*, Arguments...>, std::weak_ptr<const Tables>> living;
  const std::tuple key(&kernels, arguments...);
  std::unique_lock lock(mutex);
  if (const auto known = living.find(key); known != living.end()) {
    if (auto tables = known->second.lock()) return tables;
  }
  // Making them takes long, and may ask for other tables.
  lock.unlock();
  auto tables = std::make_shared<const Tables>(kernels, arguments...);
  lock.lock();
  std::erase_if(living, [](const auto& entry) { return entry.second.expired(); });
  living[key] = tables;
  return tables;
}

}  // namespace weft::detail::cpu
