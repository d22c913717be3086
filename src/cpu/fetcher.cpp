#include "cpu/fetcher.hpp"

#include "geometry/arithmetic.hpp"

namespace weft::detail::cpu {
namespace {

/// What one row fetches of a line without gaps.
constexpr Index stretch_bytes = 256;

}  // namespace

Index Fetcher::most_rows(LineShape shape, Index lines) const {
  return std::max(shape.count, lines * ceil_div(shape.reals() * real_bytes_, stretch_bytes));
}

Index Fetcher::work_bytes(Index lines) const {
  return (most_rows(input_, lines) + most_rows(output_, lines)) * Index{sizeof(Address)};
}

Lookahead::List Fetcher::list(const BundleSide& side, LineShape shape, Index lines,
                              Address* rows) const {
  const Index element_bytes = shape.components * real_bytes_;
  const bool across = side.side_by_side(element_bytes);
  const Index room = most_rows(shape, lines);
  Index count = 0;
  for (const Segment segment : side.segments) {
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
  return {rows, rows + count, 0, across ? lines * element_bytes : stretch_bytes};
}

Lookahead Fetcher::start(const Bundle& bundle, Index lines, Index butterflies,
                         std::byte* work) const {
  Lookahead ahead;
  if (butterflies == 0) return ahead;
  auto* rows = reinterpret_cast<Address*>(work);
  if (bundle.input.far) ahead.input = list(bundle.input, input_, lines, rows);
  Index count = ahead.input.end - ahead.input.next;
  const bool in_place = bundle.output.segments.front().data == bundle.input.segments.front().data;
  if (bundle.output.far && !bundle.stream && !in_place) {
    ahead.output = list(bundle.output, output_, lines, rows + count);
    ahead.output.written = true;
    count += ahead.output.end - ahead.output.next;
  }
  ahead.rate = static_cast<int>(ceil_div(count * Lookahead::row_cost, butterflies));
  return ahead;
}

}  // namespace weft::detail::cpu
