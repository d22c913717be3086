#pragma once

#include <hwy/cache_control.h>

#include <chrono>
#include <thread>

namespace weft::detail::cpu {

/// Spins until `ready()` or for about that long, and tells which.
template <class Ready>
bool spin(std::chrono::microseconds time, const Ready& ready) {
  using Clock = std::chrono::steady_clock;
  if (ready()) return true;
  const auto end = Clock::now() + time;
  do {
    for (int i = 0; i < 32; ++i) {
      if (ready()) return true;
      hwy::Pause();
    }
  } while (Clock::now() < end);
  return false;
}

/// Now and then it offers its core to the thread that it waits for.
template <class Ready>
void spin_until(const Ready& ready) {
  while (!spin(std::chrono::microseconds(50), ready)) std::this_thread::yield();
}

}  // namespace weft::detail::cpu
