#pragma once

#include "cpu/stage/pass.hpp"

namespace weft::detail::cpu {

/// Spreads the reading of a stage's sources over all passes of a block. Left to the first pass,
/// that would wait for memory, and memory would then wait for the others.
class ReadAhead {
 public:
  /// For blocks of these extents, of which the caches can hold `most_bytes` ahead of time.
  /// `in_order` says that the first pass goes through a block as it lies in memory.
  ReadAhead(Side sources, const Indices& block_extents, bool in_order, Index most_bytes);

  /// Blocks must lie in a few runs of memory. They must leave room in the cache for the next,
  /// or for a part of it if they are read in order.
  bool serves() const { return serves_; }

  /// Tells the time of a block's first pass, and of its others.
  void set_legs(Index first, Index rest);

  /// Before the first pass of a block, and before the second. `next` is the block that follows,
  /// or has no axes.
  void begin(const Block& block, const Box& next, Lookahead& ahead) const;
  void go_on(const Block& block, const Box& next, Lookahead& ahead) const;

 private:
  /// Adds bytes `from` to `to` of each piece's share of a box.
  void list(const Block& block, const Box& box, Index from, Index to, Prefetches& reads) const;
  /// Spreads what is listed over that many legs.
  static void start(Index legs, Lookahead& ahead);

  Side sources_;
  Index most_bytes_;
  /// Of a block.
  Index bytes_ = 0;
  bool in_order_;
  bool serves_;
  Index first_legs_ = 0;
  Index other_legs_ = 0;
  /// What is there of a block that is read in order when its first pass starts.
  Index lead_ = 0;
};

}  // namespace weft::detail::cpu
