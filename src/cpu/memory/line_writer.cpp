#include "cpu/memory/line_writer.hpp"

#include "base/arithmetic.hpp"

namespace weft::detail::cpu {

void post_stretches(const Stretch* first, const Stretch* end, Index legs, Lookahead& ahead) {
  Index bytes = 0;
  for (const Stretch* stretch = first; stretch != end; ++stretch) {
    bytes += round_up(stretch->bytes, Lookahead::step_bytes);
  }
  ahead.backlog = {first, end};
  ahead.backlog_countdown = 0;
  ahead.backlog_rate = ahead.hurry(bytes, legs);
}

LineWriter::LineWriter(Index count, Index element_bytes, Index lines, Index segments)
    : count_(count),
      element_bytes_(element_bytes),
      // Lines without padding can leave as one stretch, but must not share their cache sets.
      pitch_(count * element_bytes + (count * element_bytes % 1024 == 0 ? cache_line : 0)),
      buffer_bytes_(round_up(lines * pitch_, cache_line)),
      list_bytes_(lines * segments * Index{sizeof(Stretch)}) {}

void LineWriter::post(const Bundle& bundle, Index first, Index lines, Index legs, std::byte* work,
                      Lookahead& ahead) const {
  drain(ahead);
  const std::byte* results = buffer(work, ahead).data;
  ahead.free_half ^= 1;
  auto* const list = reinterpret_cast<Stretch*>(work + 2 * buffer_bytes_);
  Stretch* end = list;
  for (const Segment& segment : bundle.output.segments) {
    const Index bytes = segment.count * element_bytes_;
    const Index joined = bytes == pitch_ && bytes == segment.line_stride ? lines : 1;
    for (Index line = 0; line < lines; line += joined) {
      *end++ = {segment.data + (first + line) * segment.line_stride,
                results + line * pitch_ + segment.first * element_bytes_, joined * bytes};
    }
  }
  post_stretches(list, end, legs, ahead);
}

}  // namespace weft::detail::cpu
