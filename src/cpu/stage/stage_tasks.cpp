#include "cpu/stage/stage_tasks.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "cpu/stage/threads.hpp"

namespace weft::detail::cpu {

StageTasks::StageTasks(const Stage& stage, const std::vector<ChainLink>& chain,
                       const Shapes& shapes, int most_threads)
    : bytes(stage.box.count() * static_cast<Index>(stage.element.bytes)),
      order(fastest_first(stage.sources.front())) {
  for (const ChainLink& link : chain) {
    bytes = std::max(bytes, link.box.count() * static_cast<Index>(link.element.bytes));
    whole |= link.whole;
  }
  threads = threads_for(bytes, most_threads);
  const Index points = stage.box.count();
  Index wanted = threads == 1 ? points : points / (8 * threads);
  if (chain.size() > 1) wanted = std::min(wanted, shapes.block_bytes / ceil_div(bytes, points));
  cuts = cut_box(stage.box, whole, order, fastest_first(stage.destinations.front())[0], wanted);
  block_extents = cuts.extents;
  // One thread adds up a whole group of the batch, in order, a block at a time.
  const auto* last = std::get_if<ElementLink>(&chain.back().work);
  if (last != nullptr && last->work.sums && !whole[0]) {
    batch_step = cuts.extents[0];
    cuts.extents[0] = round_up(batch_step, last->work.group);
  }
  for (const Index axis : cuts.axes) {
    if (block_extents[axis] >= stage.box.extent(axis)) continue;
    next_axis = static_cast<int>(axis);
    break;
  }
  const Index count = cuts.count();
  const bool balanced = 4 * count >= 3 * round_up(count, threads);
  const Index block_bytes = block_extents.product() * ceil_div(bytes, points);
  shared = !balanced && threads_for(block_bytes, threads) > std::min<Index>(count, threads - 1);
  if (!shared) threads = static_cast<int>(std::min<Index>(threads, count));
}

Indices StageTasks::block_of(const Box& box) const {
  Indices extents = block_extents;
  for (int axis = 0; axis < extents.size(); ++axis) {
    if (whole[axis]) extents[axis] = box.extent(axis);
  }
  return extents;
}

}  // namespace weft::detail::cpu
