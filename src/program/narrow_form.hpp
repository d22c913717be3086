#pragma once

#include "base/arithmetic.hpp"
#include "program/stage.hpp"

namespace weft::detail {

/// A dense piece with fewer bits. The reals of each batch entry are cut into blocks, in memory
/// order. A block is a `double`, which bounds its magnitudes or is NaN, and then each real as a
/// fraction of that bound: a `float`, or an `int16_t` of which 32767 stands for 1.
struct NarrowForm {
  static constexpr Index block_reals = 128;

  NarrowForm(const Box& box, Element element, Index real_bytes)
      : entries(box.extent(0)),
        reals(box.count() / entries * (is_complex(element.type) ? 2 : 1)),
        blocks(ceil_div(reals, block_reals)),
        block_bytes(8 + block_reals * real_bytes),
        entry_bytes(8 * blocks + round_up(reals * real_bytes, 8)) {}

  Index bytes() const { return entries * entry_bytes; }

  Index entries;
  /// Of one entry.
  Index reals;
  Index blocks;
  Index block_bytes;
  Index entry_bytes;
};

}  // namespace weft::detail
