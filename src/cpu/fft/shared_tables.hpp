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
  // They are never destroyed, since a static plan may outlive them.
  static auto& mutex = *new std::recursive_mutex;
  static auto& living =
      *new std::map<std::tuple<const Kernels*, Arguments...>, std::weak_ptr<const Tables>>;
  const std::tuple key(&kernels, arguments...);
  std::unique_lock lock(mutex);
  if (const auto known = living.find(key); known != living.end()) {
    if (auto tables = known->second.lock()) return tables;
  }
  // Making them takes long, and may ask for other tables.
  lock.unlock();
  std::shared_ptr<const Tables> tables(new Tables(kernels, arguments...),
                                       [key](const Tables* dead) {
                                         delete dead;
                                         const std::lock_guard guard(mutex);
                                         const auto entry = living.find(key);
                                         if (entry != living.end() && entry->second.expired())
                                           living.erase(entry);
                                       });
  lock.lock();
  living[key] = tables;
  return tables;
}

}  // namespace weft::detail::cpu
