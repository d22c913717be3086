#pragma once

#include "weft/indices.hpp"

namespace weft::detail::cpu {

struct Caches {
  /// The bytes of a core's L2 cache, and of the last cache.
  Index own;
  Index shared;
  /// On AMD's processors each few cores have a last cache of their own, which is nearly as fast as
  /// the L2 cache. They drop prefetches that come in long bursts.
  bool amd;
  /// Those with AVX-512 also gain nothing from prefetching far ahead, and pass data to another such
  /// group faster through main memory.
  bool recent_amd;

  /// Both caches of such a core have only 8 ways.
  bool early_amd() const { return amd && !recent_amd; }
};

const Caches& caches();

/// Whether `count` cache lines this far apart fall into so few sets that a cache is slow with them.
bool crowds_caches(Index stride, Index count);

}  // namespace weft::detail::cpu
