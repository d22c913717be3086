#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "process/world.hpp"

namespace weft::command {

/// A status line that rank 0 draws on a terminal once the work has taken a while, and erases at
/// the end. Elsewhere it prints nothing.
class Progress {
 public:
  explicit Progress(const World& world);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { finish(); }

  /// `name` is a literal.
  void begin(const char* name) {
    fraction_ = -1;
    phase_ = name;
  }
  void advance(double fraction) { fraction_ = fraction; }
  /// Erases the line.
  void finish();

 private:
  void draw_until_done();

  std::atomic<const char*> phase_ = "starting";
  std::atomic<double> fraction_ = -1;
  std::mutex mutex_;
  std::condition_variable wake_;
  bool done_ = false;
  std::thread painter_;
};

}  // namespace weft::command
