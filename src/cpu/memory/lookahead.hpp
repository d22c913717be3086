#pragma once

#include "cpu/codelets.hpp"
#include "cpu/memory/caches.hpp"

// A core overlaps memory traffic with arithmetic only if the two are finely mixed. So kernels pause
// between butterflies to prefetch the next lines, and to write out earlier ones. Sizes count bytes.

namespace weft::detail::cpu {

/// Memory to prefetch, in order.
struct Prefetches {
  struct Runs {
    Address first;
    Index bytes;
    Index stride;
    Index count;
  };
  static constexpr int capacity = 64;
  /// Runs are taken in multiples of this.
  static constexpr Index unit_bytes = 2 * cache_line;

  void clear() { done = next = count = 0; }
  /// Ignores what it has no room for.
  void add(Runs runs) {
    if (count == capacity) return;
    // Runs that are close together go as one.
    if (runs.stride >= 0 && runs.stride <= runs.bytes + runs.bytes / 4) {
      runs = {runs.first, runs.bytes + (runs.count - 1) * runs.stride, 0, 1};
    }
    list[count++] = runs;
  }

  int next = 0;
  int count = 0;
  /// Of the next run.
  Index done = 0;
  std::array<Runs, capacity> list;
};

/// Results without gaps. Those of one backlog lie in one buffer.
struct Stretch {
  std::byte* to;
  const std::byte* from;
  Index bytes;
  /// If not 0, it goes to memory in pieces of this many bytes, which are whole cache lines.
  Index piece_bytes = 0;
  Index piece_stride = 0;
};

/// Results that are yet to be written past the caches.
struct Backlog {
  const Stretch* next = nullptr;
  const Stretch* end = nullptr;
  /// The bytes of the next stretch that are written, in whole cache lines, or its pieces.
  Index streamed = 0;
  /// Whether the stretch before has written the cache line that they share.
  bool continues = false;
};

/// A tile that a `Relay` has yet to stream to these rows, unless it has no groups.
struct HeldTile {
  Tile tile{};
  Rows rows;
  /// 0 and 1 by turns.
  int turn = 0;
};

/// The traffic that one thread has in hand.
struct Lookahead : Pace {
  /// What one pause does of each kind of traffic.
  static constexpr Index step_bytes = 1024;
  /// What each pause adds to the countdown.
  static constexpr int pause = 1024;

  /// The backlog may be slower, and then lets some pauses pass.
  int backlog_rate = 0;
  int backlog_countdown = 0;
  Backlog backlog;
  /// Which of a writer's two buffers is free while the backlog holds the other.
  int free_half = 0;
  HeldTile held;
  Prefetches reads;
  Prefetches writes;
  /// Whether those are taken away from the cores that read them last. That fetches them into the L1
  /// cache, and pays on Intel's cores only if the others still hold them.
  bool claims = false;
  /// Whether the core drops prefetches that find their queue full. Reads then go no faster than
  /// they must, and into the L1 cache, for which fewer are dropped.
  bool drops = caches().amd;

  /// To the rate that the backlog needs.
  void slow_down() { rate = backlog.next != backlog.end ? backlog_rate : 0; }

  /// Raises the rate to one that does this many bytes within that many legs, and returns that one.
  int hurry(Index bytes, Index legs) {
    const Index wanted = bytes * (pause / step_bytes) / std::max<Index>(legs, 1) + 1;
    const auto possible = static_cast<int>(std::min<Index>(wanted, pause));
    rate = std::max(rate, possible);
    return possible;
  }

  /// The same for a list that has just been filled.
  void hurry(const Prefetches& prefetches, Index legs) {
    constexpr Index unit = Prefetches::unit_bytes;
    Index bytes = 0;
    for (int i = 0; i < prefetches.count; ++i) {
      bytes += (prefetches.list[i].bytes + unit - 1) / unit * unit * prefetches.list[i].count;
      // A pause ends with each entry.
      bytes += drops ? step_bytes / 4 : 2 * step_bytes;
    }
    hurry(bytes, legs);
  }
};

}  // namespace weft::detail::cpu
