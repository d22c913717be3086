#include "process/progress.hpp"

#include <chrono>
#include <cstdio>
#include <string>

#include "process/launcher.hpp"

namespace weft::command {

Progress::Progress(const World& world) {
  if (world.rank() == 0 && errors_reach_terminal()) {
    painter_ = std::thread([this] { draw_until_done(); });
  }
}

void Progress::finish() {
  if (!painter_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    done_ = true;
  }
  wake_.notify_one();
  painter_.join();
}

void Progress::draw_until_done() {
  constexpr int width = 40;
  constexpr std::chrono::milliseconds interval(250);
  const auto start = std::chrono::steady_clock::now();
  bool drawn = false;
  std::unique_lock lock(mutex_);
  while (!wake_.wait_for(lock, interval, [&] { return done_; })) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::string status = phase_.load();
    if (const double fraction = fraction_; fraction >= 0) {
      status += " " + std::to_string(static_cast<int>(100 * fraction)) + "%";
    }
    // The cursor goes back to the margin, so that a warning overwrites the line.
    std::fprintf(stderr, "%6.1f s  %-*s\r", elapsed.count(), width - 10, status.c_str());
    drawn = true;
  }
  if (drawn) std::fprintf(stderr, "%*s\r", width, "");
}

}  // namespace weft::command
