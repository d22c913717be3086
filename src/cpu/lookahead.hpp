#pragma once

#include "cpu/kernels.hpp"
#include "cpu/line_method.hpp"

namespace weft::detail::cpu {

/// The room that `make_lookahead` needs for `lines` lines of `count` elements.
Index lookahead_bytes(Index count, Index lines);

/// Fetches the first `lines` lines of `input`, evenly over the time of that many butterflies.
Lookahead make_lookahead(const BundleSide& input, Index element_bytes, Index lines,
                         Index butterflies, std::byte* table);

}  // namespace weft::detail::cpu
