#include "cpu/stage/stream_pass.hpp"

#include <algorithm>

#include "cpu/kernels.hpp"
#include "cpu/memory/line_writer.hpp"

namespace weft::detail::cpu {

StreamPass::StreamPass(Side input, Side output, const Indices& block_extents, ElementType precision)
    : input_(std::move(input)),
      output_(std::move(output)),
      axes_(fastest_first(input_.pieces.front())) {
  // The time of a block, whose transforms have about this many levels in all.
  constexpr Index levels = 5;
  legs_ = levels * block_extents.product() * input_.element_bytes() /
          (2 * kernels_for(precision).cell_bytes());
  for (const Piece& piece : output_.pieces) {
    Index rows = 1;
    for (int loop = 1; loop < axes_.size(); ++loop) {
      rows *= std::min(block_extents[axes_[loop]], piece.box.extent(axes_[loop]));
    }
    most_stretches_ += rows;
  }
}

Stretch* StreamPass::list(const Block& block, const Piece& to, const Box& box, Stretch* end) const {
  const Piece& from = input_.pieces.front();
  // Axes that continue the row on both sides join it.
  Index count = box.extent(axes_[0]);
  int first_loop = 1;
  for (; first_loop < axes_.size(); ++first_loop) {
    const Index axis = axes_[first_loop];
    if (box.extent(axis) > 1 && (from.strides[axis] != count || to.strides[axis] != count)) break;
    count *= box.extent(axis);
  }
  Indices point = box.lower;
  Stretch row{output_.locate(block, to, point), input_.locate(block, from, point),
              count * input_.element_bytes()};
  const auto advance = [&](Index axis, Index steps) {
    point[axis] += steps;
    row.to += steps * to.strides[axis] * input_.element_bytes();
    row.from += steps * from.strides[axis] * input_.element_bytes();
  };
  const Index inner = axes_[std::min(first_loop, axes_.size() - 1)];
  const Index rows = first_loop < axes_.size() ? box.extent(inner) : 1;
  const Index to_step = to.strides[inner] * input_.element_bytes();
  const Index from_step = from.strides[inner] * input_.element_bytes();
  for (int loop = 0; loop < axes_.size();) {
    for (Index i = 0; i < rows; ++i)
      *end++ = {row.to + i * to_step, row.from + i * from_step, row.bytes};
    for (loop = first_loop + 1; loop < axes_.size(); ++loop) {
      const Index axis = axes_[loop];
      if (point[axis] + 1 < box.upper[axis]) {
        advance(axis, 1);
        break;
      }
      advance(axis, box.lower[axis] - point[axis]);
    }
  }
  return end;
}

void StreamPass::run(const Block& block, const Box& part, const Worker& worker) const {
  drain(worker.ahead);
  auto* const first = reinterpret_cast<Stretch*>(worker.work);
  Stretch* end = first;
  for (const Piece& piece : output_.pieces) {
    Box box = piece.box;
    if (narrow(box, part)) end = list(block, piece, box, end);
  }
  post_stretches(first, end, legs_, worker.ahead);
}

}  // namespace weft::detail::cpu
