#include "schedule/stages/fold.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"

namespace weft::detail {
namespace {

/// The part of a segment whose indices lie from `lower` up to `upper`.
Segment clipped(const Segment& segment, Index lower, Index upper) {
  const auto before = [&](Index bound) {
    const Index distance = segment.step > 0 ? bound - segment.index : segment.index - bound + 1;
    return std::min(ceil_div(std::max<Index>(distance, 0), std::abs(segment.step)), segment.count);
  };
  const Index first = before(segment.step > 0 ? lower : upper);
  const Index last = before(segment.step > 0 ? upper : lower);
  return {segment.position + first, last - first, segment.index + first * segment.step,
          segment.step};
}

/// Calls `visit(part, index, step)` with the array's index at the part's corner.
template <class Visit>
void for_each_part(const Box& box, const Fold& fold, const Visit& visit) {
  if (box.empty()) return;
  const Index row = fold.rows.length;
  const int fast = fold.rows.fast_axis;
  const int slow = fold.rows.slow_axis();
  for (const Segment& whole : fold.segments) {
    const Segment segment = clipped(whole, box.lower[1], box.upper[1]);
    for (Index done = 0; done < segment.count;) {
      const Index start = segment.position + done;
      const Index columns = std::min(row - start % row, segment.count - done);
      const Index rows = columns == row ? (segment.count - done) / row : 1;
      Box part{{box.lower[0], 0, 0}, {box.upper[0], 0, 0}};
      part.upper[slow] = (part.lower[slow] = start / row) + rows;
      part.upper[fast] = (part.lower[fast] = start % row) + columns;
      visit(part, segment.index + done * segment.step, segment.step);
      done += rows * columns;
    }
  }
}

Box in_second_batch(Box part) {
  part.lower[0] = part.upper[0];
  part.upper[0] *= 2;
  return part;
}

}  // namespace

std::vector<Box> folded(const Box& box, const Fold& fold) {
  std::vector<Box> parts;
  for_each_part(box, fold, [&](const Box& part, Index /*index*/, Index /*step*/) {
    parts.push_back(part);
    if (fold.splits_complex) parts.push_back(in_second_batch(part));
  });
  return parts;
}

std::vector<Piece> folded(const Piece& piece, Element element, const Fold& fold) {
  const auto bytes = static_cast<Index>(element.bytes);
  const Index width = fold.splits_complex ? 2 : 1;
  std::vector<Piece> parts;
  for_each_part(piece.box, fold, [&](const Box& box, Index index, Index step) {
    const Index stride = width * piece.strides[1];
    Piece part = piece;
    part.box = box;
    part.offset += (index - piece.box.lower[1]) * stride * bytes;
    part.strides = {width * piece.strides[0], step * stride, step * stride};
    part.strides[fold.rows.slow_axis()] *= fold.rows.length;
    parts.push_back(part);
    if (!fold.splits_complex) return;
    part.box = in_second_batch(box);
    part.offset += bytes;
    parts.push_back(part);
  });
  return parts;
}

}  // namespace weft::detail
