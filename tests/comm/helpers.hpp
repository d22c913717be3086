#pragma once

#include <algorithm>
#include <cstdlib>
#include <random>
#include <vector>

#include "support/world.hpp"
#include "weft/layout.hpp"

namespace weft::test {

/// Ranks that give the same seed draw the same values.
class Dice {
 public:
  explicit Dice(Index seed) : engine_(static_cast<std::uint64_t>(seed)) {}

  /// Both ends are included.
  Index between(Index low, Index high) {
    return low + static_cast<Index>(engine_() % static_cast<std::uint64_t>(high - low + 1));
  }
  bool one_in(Index cases) { return between(1, cases) == 1; }
  template <class Range>
  void shuffle(Range& range) {
    std::shuffle(range.begin(), range.end(), engine_);
  }

  /// One to four axes, anywhere near the origin.
  Box box(Index longest) {
    Box result;
    for (Index axes = between(1, 4); axes > 0; --axes) {
      result.lower.push_back(between(-3, 3));
      result.upper.push_back(result.lower.back() + between(1, longest));
    }
    return result;
  }

  /// One box per rank, by repeated cuts. Some are empty.
  std::vector<Box> tiling(const Box& whole) {
    std::vector<Box> boxes{whole};
    while (std::ssize(boxes) < world_size()) {
      Box& old = boxes[static_cast<std::size_t>(between(0, std::ssize(boxes) - 1))];
      const Index axis = between(0, whole.dimensions() - 1);
      Box rest = old;
      old.upper[axis] = rest.lower[axis] = between(old.lower[axis], old.upper[axis]);
      boxes.push_back(rest);
    }
    shuffle(boxes);
    return boxes;
  }

 private:
  std::mt19937_64 engine_;
};

/// Cuts the machine into nodes of this many ranks for a scope. 0 leaves it whole.
class NodesOf {
 public:
  explicit NodesOf(Index ranks) {
    if (ranks != 0) setenv("WEFT_RANKS_PER_NODE", std::to_string(ranks).c_str(), 1);
  }
  NodesOf(const NodesOf&) = delete;
  NodesOf& operator=(const NodesOf&) = delete;
  ~NodesOf() { unsetenv("WEFT_RANKS_PER_NODE"); }
};

}  // namespace weft::test

#define EXPECT_REFUSED(statement, text) \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, text, weft::test::error_of([&] { statement; }))
