#pragma once

#include "cpu/kernels.hpp"
#include "cpu/lines/line_method.hpp"

namespace weft::detail::cpu {

/// Makes these the backlog, to be written within the next `legs`. The one before must be drained.
void post_stretches(const Stretch* first, const Stretch* end, Index legs, Lookahead& ahead);

/// Streams the results of lines without gaps, from one of two buffers while the other is filled.
class LineWriter {
 public:
  /// For up to `lines` lines at a time, each in up to `segments` parts.
  LineWriter(Index count, Index element_bytes, Index lines, Index segments);

  Index work_bytes() const { return 2 * buffer_bytes_ + parts_bytes_ + list_bytes_; }

  /// Where the next lines go.
  Segment buffer(std::byte* work, const Lookahead& ahead) const {
    return {work + ahead.free_half * buffer_bytes_, 0, count_, element_bytes_, pitch_};
  }
  /// Writes them from line `first` of the bundle on, within the next `legs`. Lines come in order.
  void post(const Bundle& bundle, Index first, Index lines, Index legs, std::byte* work,
            Lookahead& ahead) const;

 private:
  /// A segment, or several short ones that are evenly spaced, as in tile order.
  struct Part {
    const Segment* first;
    Index count;
    Index stride;
    bool last;
  };

  void list_parts(std::span<const Segment> segments, Part* parts) const;

  Index count_;
  Index element_bytes_;
  Index pitch_;
  Index buffer_bytes_;
  Index parts_bytes_;
  Index list_bytes_;
};

}  // namespace weft::detail::cpu
