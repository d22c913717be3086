#pragma once

#include "base/arithmetic.hpp"
#include "cpu/kernels.hpp"

namespace weft::detail::cpu {

/// Lines that lie side by side, cut into halves of groups. Only the last two halves overlap. They
/// make one group, so that no group reads what another has written.
struct HalfGroups {
  /// There are at least two lanes, and lines for half of them.
  HalfGroups(Index lines, const Kernels& kernels) : half_bytes(kernels.cell_bytes()) {
    const Index bytes = 2 * lines * kernels.real_bytes;
    const Index count = ceil_div(bytes, half_bytes);
    odd = count % 2 == 1;
    pairs = count / 2;
    overlap = count * half_bytes - bytes;
  }

  /// The first half, as both halves of one group.
  Rows single(const Rows& rows) const {
    return {.rows = rows.rows,
            .offset = rows.offset,
            .last_offset = rows.offset,
            .last_gap = -half_bytes};
  }

  /// The groups of the pairs.
  Rows paired(Rows rows) const {
    rows.last_offset = rows.offset + start_of(pairs - 1);
    rows.offset += start_of(0);
    rows.last_gap = -overlap;
    return rows;
  }

  Index start_of(Index pair) const { return (2 * pair + (odd ? 1 : 0)) * half_bytes; }

  Index half_bytes;
  /// Whether the first half is left over.
  bool odd;
  Index pairs;
  Index overlap;
};

}  // namespace weft::detail::cpu
