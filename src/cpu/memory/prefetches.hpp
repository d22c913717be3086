#pragma once

#include <array>
#include <utility>

#include "cpu/codelets.hpp"

namespace weft::detail::cpu {

/// Traffic goes in steps of this size.
inline constexpr int step_lines = 4;
inline constexpr Index step_bytes = step_lines * cache_line;

/// Evenly spaced steps. The second half of each lies `gap` after the first.
struct Walk {
  Address at = 0;
  Index step = step_bytes;
  Index gap = step_bytes / 2;

  /// Of the step at hand.
  std::byte* line(int number) const {
    return reinterpret_cast<std::byte*>(at + number / 2 * gap + number % 2 * cache_line);
  }
  /// Goes on by a step, and returns where it was.
  Walk take() { return {std::exchange(at, at + step), step, gap}; }
};

/// Memory to prefetch, in order.
class Prefetches {
 public:
  struct Runs {
    Address first;
    Index bytes;
    Index stride;
    Index count;
  };
  static constexpr int capacity = 64;

  void clear() { left_ = total_ = next_ = count_ = 0; }
  /// Ignores what it has no room for.
  void add(Runs runs);
  /// Those that were added.
  Index steps() const { return total_; }
  int entries() const { return count_; }

  /// Whether a step is left for `take`: in the walk at hand, or at all.
  bool walking() const { return left_ > 0; }
  bool ready() { return walking() || begin_walk(); }
  Walk take() {
    --left_;
    return walk_.take();
  }

 private:
  /// Evenly spaced walks.
  struct Entry {
    Address first;
    Index step;
    Index gap;
    Index steps;
    Index stride;
    Index count;
  };

  bool begin_walk() {
    if (next_ == count_) return false;
    Entry& entry = list_[next_];
    walk_ = {entry.first, entry.step, entry.gap};
    left_ = entry.steps;
    entry.first += entry.stride;
    if (--entry.count == 0) ++next_;
    return true;
  }

  Walk walk_;
  /// Its steps.
  Index left_ = 0;
  int next_ = 0;
  int count_ = 0;
  Index total_ = 0;
  std::array<Entry, capacity> list_;
};

}  // namespace weft::detail::cpu
