#include "cpu/lookahead.hpp"

#include "geometry/arithmetic.hpp"

namespace weft::detail::cpu {
namespace {

/// What one row fetches of a line without gaps.
constexpr Index stretch_bytes = 256;

Index most_rows(Index count, Index lines) {
  constexpr Index largest_element = 16;
  return std::max(count, lines * ceil_div(count * largest_element, stretch_bytes));
}

}  // namespace

Index lookahead_bytes(Index count, Index lines) {
  return most_rows(count, lines) * Index{sizeof(Address)};
}

Lookahead make_lookahead(const BundleSide& input, Index element_bytes, Index lines,
                         Index butterflies, std::byte* table) {
  auto* rows = reinterpret_cast<Address*>(table);
  const bool across = input.side_by_side(element_bytes);
  Index elements = 0;
  for (const Segment& segment : input.segments) elements += segment.count;
  const Index room = most_rows(elements, lines);
  Index count = 0;
  for (const Segment segment : input.segments) {
    const Address first = address_of(segment.data);
    if (across) {
      for (Index j = 0; j < segment.count; ++j) rows[count++] = first + j * segment.element_stride;
    } else if (segment.element_stride == element_bytes) {
      const Index bytes = segment.count * element_bytes;
      for (Index line = 0; line < lines; ++line) {
        for (Index at = 0; at < bytes && count < room; at += stretch_bytes) {
          rows[count++] = first + line * segment.line_stride + at;
        }
      }
    }
  }
  const Index rate = ceil_div(count * Lookahead::row_cost, std::max<Index>(butterflies, 1));
  return {.next = rows,
          .end = rows + count,
          .row_bytes = across ? lines * element_bytes : stretch_bytes,
          .rate = static_cast<int>(rate)};
}

}  // namespace weft::detail::cpu
