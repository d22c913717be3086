#include "cpu/stage/read_ahead.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace weft::detail::cpu {
namespace {

constexpr Index all = std::numeric_limits<Index>::max();
/// Prefetches stay at least this far ahead of a pass that reads in order.
constexpr Index margin = 32 << 10;

/// The elements from the first of a box to its last.
Index span_of(const Piece& piece, const Indices& extents) {
  Index span = 1;
  for (int axis = 0; axis < extents.size(); ++axis) {
    span += (extents[axis] - 1) * piece.strides[axis];
  }
  return span;
}

}  // namespace

ReadAhead::ReadAhead(Side sources, const Indices& block_extents, bool in_order, Index most_bytes)
    : sources_(std::move(sources)),
      most_bytes_(most_bytes),
      in_order_(in_order && sources_.pieces.size() == 1),
      serves_(sources_.far && sources_.pieces.size() <= Prefetches::capacity) {
  for (const Piece& piece : sources_.pieces) {
    Indices extents = block_extents;
    for (int axis = 0; axis < extents.size(); ++axis) {
      extents[axis] = std::min(extents[axis], piece.box.extent(axis));
    }
    const Index span = span_of(piece, extents);
    serves_ = serves_ && piece.first_array < 0 && 4 * span <= 5 * extents.product();
    bytes_ += span * sources_.element_bytes();
  }
  serves_ = serves_ && bytes_ <= (in_order_ ? 2 : 1) * most_bytes;
  in_order_ = in_order_ && bytes_ > 2 * margin;
}

void ReadAhead::set_legs(Index first, Index rest) {
  first_legs_ = first;
  other_legs_ = rest;
  lead_ = std::min(margin + bytes_ / std::max<Index>(first + rest, 1) * rest, most_bytes_);
}

void ReadAhead::list(const Block& block, const Box& box, Index from, Index to,
                     Prefetches& reads) const {
  if (box.dimensions() == 0) return;
  for (const Piece& piece : sources_.pieces) {
    Box part = piece.box;
    if (!narrow(part, box)) continue;
    const Index end = std::min(to, span_of(piece, part.extents()) * sources_.element_bytes());
    if (end <= from) continue;
    reads.add({address_of(sources_.locate(block, piece, part.lower)) + from, end - from, 0, 1});
  }
}

void ReadAhead::start(Index legs, Lookahead& ahead) {
  ahead.rate = ahead.backlog.next != ahead.backlog.end ? ahead.backlog_rate : 0;
  ahead.hurry(ahead.reads, legs);
}

void ReadAhead::begin(const Block& block, const Box& next, Lookahead& ahead) const {
  ahead.reads.clear();
  if (in_order_) list(block, block.box, lead_, all, ahead.reads);
  list(block, next, 0, in_order_ ? margin : all, ahead.reads);
  start(first_legs_ + (in_order_ ? 0 : other_legs_), ahead);
}

void ReadAhead::go_on(const Block& block, const Box& next, Lookahead& ahead) const {
  if (!in_order_) return;
  ahead.reads.clear();
  list(block, next, margin, lead_, ahead.reads);
  start(other_legs_, ahead);
}

}  // namespace weft::detail::cpu
