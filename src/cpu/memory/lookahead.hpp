#pragma once

#include "base/arithmetic.hpp"
#include "cpu/memory/caches.hpp"
#include "cpu/memory/prefetches.hpp"

// A core overlaps memory traffic with arithmetic only if the two are finely mixed. So kernels pause
// between butterflies to prefetch the next lines, and to write out earlier ones. Sizes count bytes.

namespace weft::detail::cpu {

/// Results without gaps, which may go to `count` evenly spaced pieces of whole cache lines. Those
/// of one backlog lie in one buffer.
struct Stretch {
  std::byte* to;
  const std::byte* from;
  Index bytes;
  Index count = 1;
  Index to_stride = 0;

  /// Whether each step is one piece, or two.
  bool has_even_pieces() const {
    return count > 1 && (bytes == step_bytes || (2 * bytes == step_bytes && count % 2 == 0));
  }
  /// The ends of any other piece take a step of their own.
  Index steps() const {
    return has_even_pieces() ? count * bytes / step_bytes + 1 : count * (bytes / step_bytes + 1);
  }
};

/// Results that are yet to be written past the caches.
struct Backlog {
  const Stretch* next = nullptr;
  const Stretch* end = nullptr;
  /// The pieces of the next stretch that are begun.
  Index begun = 0;
  /// Whether the stretch before has written the cache line that they share.
  bool continues = false;
  /// Whether this one will do that for the next.
  bool splices = false;
  /// The steps that are left of those pieces.
  Index left = 0;
  Walk to{};
  const std::byte* from = nullptr;
};

/// A tile that a `Relay` has yet to stream to these rows, unless it has no groups.
struct HeldTile {
  Tile tile{};
  Rows rows;
  /// 0 and 1 by turns.
  int turn = 0;
};

/// The traffic that one thread has in hand.
struct Lookahead {
  /// Time is counted in *legs*, the inputs of butterflies. Each takes `rate` off the countdown, and
  /// each step puts its bytes back.
  int countdown = 0;
  int rate = 0;
  /// Whether nothing but `reads` has steps left, as far as is known.
  bool only_reads = false;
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

  /// Raises the rate to one that does this many steps within that many legs, and returns that one.
  int hurry_steps(Index steps, Index legs) {
    constexpr Index most = 4 * step_bytes;
    const auto wanted =
        static_cast<int>(std::min(ceil_div(steps * step_bytes, std::max<Index>(legs, 1)), most));
    rate = std::max(rate, wanted);
    only_reads = false;
    return wanted;
  }

  /// The same for a list that has just been filled.
  void hurry(const Prefetches& prefetches, Index legs) {
    // Where that is safe, each entry is done a little early.
    hurry_steps(prefetches.steps() + (drops ? 0 : 8) * prefetches.entries(), legs);
  }
};

}  // namespace weft::detail::cpu
