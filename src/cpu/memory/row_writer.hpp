#pragma once

#include "base/arithmetic.hpp"
#include "cpu/lines/line_method.hpp"

namespace weft::detail::cpu {

/// Streams the results of lines that lie side by side, in rows that do not start on cache lines.
/// Tiles write to a buffer, where what is left over of each row waits for the next tile.
class RowWriter {
 public:
  /// For tiles of up to `lines` lines of `count` elements.
  RowWriter(Index count, Index element_bytes, Index lines)
      : count_(count),
        element_bytes_(element_bytes),
        pitch_((round_up(lines * element_bytes, cache_line) + cache_line) | cache_line) {}

  Index work_bytes() const { return count_ * pitch_; }
  Index pitch() const { return pitch_; }

  /// Where the next tile goes.
  Segment buffer(std::byte* work) const {
    return {work + cache_line, 0, count_, pitch_, element_bytes_};
  }

  /// Writes it as lines `first` to `end` of the bundle. Tiles must come in order.
  void write(const Bundle& bundle, Index first, Index end, std::byte* work, const Kernels& kernels,
             Lookahead& ahead) const {
    for (const Segment& segment : bundle.output.segments) {
      kernels.stream_rows({.to = segment.data + first * element_bytes_,
                           .to_stride = segment.element_stride,
                           .from = buffer(work).data + segment.first * pitch_,
                           .from_stride = pitch_,
                           .count = segment.count,
                           .bytes = (end - first) * element_bytes_,
                           .starts = bundle.lines_before + first == 0,
                           .ends = end == bundle.lines + bundle.lines_after},
                          ahead);
    }
  }

 private:
  Index count_;
  Index element_bytes_;
  Index pitch_;
};

}  // namespace weft::detail::cpu
