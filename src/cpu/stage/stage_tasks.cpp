#include "cpu/stage/stage_tasks.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "cpu/kernels.hpp"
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
  for (int axis = 1; axis < stage.box.dimensions(); ++axis) {
    alone = alone && (whole[axis] || stage.box.extent(axis) == 1);
  }
  alone = alone && stage.box.extent(0) > 1;
  // Where handing data from thread to thread is slow, it takes more of it to pay.
  threads = threads_for(alone || !caches().amd ? bytes : bytes / 6, most_threads);
  if (threads > 1) tile_lines = std::max(kernels_for(stage.precision).lanes, max_lanes / 2);
  if (alone && whole.count() == 1 && whole[order[0]]) {
    // Long lines without gaps fill the lanes by themselves.
    const bool is_long = bytes / stage.box.extent(0) >= 4 << 10;
    if (is_long && stage.box.extent(0) < 4 * Index{max_lanes} * threads) tile_lines = 1;
  }
  const Index points = stage.box.count();
  // Threads can help each other with a large share. A small one is best kept in its own cache.
  constexpr Index part_bytes = 128 << 10;
  const Index parts =
      threads == 1 ? 1 : threads * std::clamp<Index>(bytes / threads / part_bytes, 1, 8);
  Index wanted = points / parts;
  const auto* last = std::get_if<ElementLink>(&chain.back().work);
  // A sum into shells leaves the cache the room of its results, for longer runs of its sources.
  const Index most_bytes = (whole.count() > 2 ? shapes.volumes_bytes : shapes.block_bytes) *
                           (last != nullptr && last->work.raw && last->work.sheets ? 3 : 1);
  if (chain.size() > 1) wanted = std::min(wanted, most_bytes / ceil_div(bytes, points));
  const Index second = fastest_first(stage.destinations.front())[0];
  cuts = cut_box(stage.box, whole, order, second, wanted, tile_lines);
  // Smaller blocks leave fewer threads idle at the end.
  if (4 * cuts.count() < 3 * round_up(cuts.count(), threads)) {
    cuts = cut_box(stage.box, whole, order, second, wanted / 2, tile_lines);
  }
  block_extents = cuts.extents;
  // One thread adds up a whole group of the batch, in order, a block at a time.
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
  shared = gains_by_sharing(ceil_div(bytes, points), std::ssize(chain), shapes);
  if (!shared) threads = static_cast<int>(std::min<Index>(threads, count));
  chunks = shared ? 1 : std::min(parts, count);
}

// Times are counted in the bytes that one thread would get through.
bool StageTasks::gains_by_sharing(Index point_bytes, Index passes, const Shapes& shapes) const {
  const Index meeting_bytes = (8 + 2 * std::min<Index>(threads, 32)) << 10;
  const Index points = block_extents.product();
  const Index block_bytes = points * point_bytes;
  Index length = 1;
  for (int axis = 1; axis < block_extents.size(); ++axis) {
    if (whole[axis]) length = std::max(length, block_extents[axis]);
  }
  Index sharers = threads;
  if (4 * length * point_bytes < shapes.threaded_bytes) {
    sharers = std::min(sharers, ceil_div(points / length, tile_lines));
  }
  // A long line takes two sweeps, and data that changes cores between passes takes longer.
  const Index each = block_bytes * 5 / (4 * sharers) + std::max<Index>(passes, 2) * meeting_bytes;
  return cuts.count() * each < ceil_div(cuts.count(), threads) * block_bytes;
}

Indices StageTasks::block_of(const Box& box) const {
  Indices extents = block_extents;
  for (int axis = 0; axis < extents.size(); ++axis) {
    if (whole[axis]) extents[axis] = box.extent(axis);
  }
  return extents;
}

}  // namespace weft::detail::cpu
