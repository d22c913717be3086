#pragma once

#include "cpu/stage/pass.hpp"

namespace weft::detail::cpu {

/// Spreads the fetching of a stage's sources and destinations over all passes of a block. Left to
/// the pass that touches them, that would wait for memory, and memory would then wait for the
/// others.
class BlockFetcher {
 public:
  /// The caches can hold that much of each side ahead of time.
  BlockFetcher(Index most_bytes, Index across_bytes)
      : most_bytes_(most_bytes), across_bytes_(across_bytes) {}

  /// Takes a side on for `list`, and tells whether it could. Its blocks must lie in a few runs of
  /// memory. They must leave room in the cache for the next, or for a part of it if they are
  /// `in_order`: the first pass goes through them as they lie in memory.
  bool add(const Side& side, const Indices& block_extents, bool in_order,
           Prefetches Lookahead::*list);
  bool empty() const { return streams_.empty(); }

  /// Tells the time of a block's first pass, and of its others.
  void set_legs(Index first, Index rest);

  /// Before the first pass of a block, and before the second. `next` is the block that follows,
  /// or has no axes.
  void begin(const Block& block, const Box& next, Lookahead& ahead) const;
  void go_on(const Block& block, const Box& next, Lookahead& ahead) const;

 private:
  struct Stream {
    Side side;
    Prefetches Lookahead::*list;
    /// Fastest first.
    Indices axes;
    /// Of a block.
    Index bytes = 0;
    bool in_order = false;
    /// What is there of a block that is in order when its first pass starts.
    Index lead = 0;
  };

  /// Adds bytes `from` to `to` of each run of a box.
  static void list(const Stream& stream, const Block& block, const Box& box, Index from, Index to,
                   Lookahead& ahead);
  /// Whether the stream is a destination that its block is read from.
  bool repeats_source(const Stream& stream, const Block& block) const;

  Index most_bytes_;
  Index across_bytes_;
  std::vector<Stream> streams_;
  Index first_legs_ = 0;
  Index other_legs_ = 0;
};

}  // namespace weft::detail::cpu
