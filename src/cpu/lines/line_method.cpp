#include "cpu/lines/line_method.hpp"

namespace weft::detail::cpu {
namespace {

void list_lines(Prefetches& list, const BundleSide& side, Index total, Index first, Index lines) {
  list.clear();
  for (const Segment& segment : side.segments) {
    const Address start =
        address_of(segment.data) + (first < total ? first * segment.line_stride : side.next);
    const Index count = std::min(lines, first < total ? total - first : total);
    if (segment.element_stride < segment.line_stride ||
        segment.element_stride <= 2 * Index{sizeof(double)}) {
      list.add({start, segment.count * segment.element_stride, segment.line_stride, count});
    } else {
      // A row that starts within a cache line shares that with the lines before.
      list.add({start + (first < total ? cache_line - 1 : 0), count * segment.line_stride,
                segment.element_stride, segment.count});
    }
  }
}

}  // namespace

void prefetch_lines(const Bundle& bundle, bool input, bool output, Index first, Index lines,
                    Index legs, Lookahead& ahead) {
  if (input && bundle.input.far) {
    if (ahead.drops) ahead.slow_down();
    list_lines(ahead.reads, bundle.input, bundle.lines, first, lines);
    ahead.hurry(ahead.reads, legs);
  }
  if (output && bundle.output.far && !bundle.in_place()) {
    list_lines(ahead.writes, bundle.output, bundle.lines, first, lines);
    ahead.hurry(ahead.writes, legs);
  }
}

}  // namespace weft::detail::cpu
