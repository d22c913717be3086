#include "cpu/memory/line_writer.hpp"

#include "base/arithmetic.hpp"

namespace weft::detail::cpu {

void post_stretches(const Stretch* first, const Stretch* end, Index legs, Lookahead& ahead) {
  Index steps = 0;
  for (const Stretch* stretch = first; stretch != end; ++stretch) steps += stretch->steps();
  ahead.backlog = {first, end};
  ahead.backlog_countdown = 0;
  ahead.backlog_rate = ahead.hurry_steps(steps, legs);
}

LineWriter::LineWriter(Index count, Index element_bytes, Index lines, Index segments)
    : count_(count),
      element_bytes_(element_bytes),
      // Lines without padding can leave as one stretch, but must not share their cache sets.
      pitch_(count * element_bytes + (count * element_bytes % 1024 == 0 ? cache_line : 0)),
      buffer_bytes_(round_up(lines * pitch_, cache_line)),
      parts_bytes_(round_up(segments * Index{sizeof(Part)}, cache_line)),
      list_bytes_(lines * segments * Index{sizeof(Stretch)}) {}

void LineWriter::list_parts(std::span<const Segment> segments, Part* parts) const {
  for (std::size_t i = 0; i < segments.size(); ++parts) {
    const Segment& first = segments[i];
    const Index bytes = first.count * element_bytes_;
    const Index stride = i + 1 < segments.size() ? segments[i + 1].data - first.data : 0;
    const bool aligned =
        (address_of(first.data) | first.line_stride | bytes | stride) % cache_line == 0;
    Index count = 1;
    for (++i; aligned && bytes <= 4 * step_bytes && i < segments.size(); ++i, ++count) {
      const Segment& next = segments[i];
      if (next.data != first.data + count * stride ||
          next.first != first.first + count * first.count || next.count != first.count ||
          next.line_stride != first.line_stride) {
        break;
      }
    }
    *parts = {&first, count, stride, i == segments.size()};
  }
}

void LineWriter::post(const Bundle& bundle, Index first, Index lines, Index legs, std::byte* work,
                      Lookahead& ahead) const {
  drain(ahead);
  const std::byte* results = buffer(work, ahead).data;
  ahead.free_half ^= 1;
  auto* part = reinterpret_cast<Part*>(work + 2 * buffer_bytes_);
  if (first == 0) list_parts(bundle.output.segments, part);
  auto* const list = reinterpret_cast<Stretch*>(work + 2 * buffer_bytes_ + parts_bytes_);
  Stretch* end = list;
  do {
    const Segment& segment = *part->first;
    const Index bytes = segment.count * element_bytes_;
    const Index joined = bytes == pitch_ && bytes == segment.line_stride ? lines : 1;
    for (Index line = 0; line < lines; line += joined) {
      *end++ = {segment.data + (first + line) * segment.line_stride,
                results + line * pitch_ + segment.first * element_bytes_, joined * bytes,
                part->count, part->stride};
    }
  } while (!part++->last);
  post_stretches(list, end, legs, ahead);
}

}  // namespace weft::detail::cpu
