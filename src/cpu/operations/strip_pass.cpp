#include "cpu/operations/strip_pass.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"

namespace weft::detail::cpu {
namespace {

/// The last whole axis beside the batch and the fastest one, or 0.
int row_axis(const StageTasks& tasks) {
  int axis = tasks.order.size() - 1;
  while (axis > 0 && (!tasks.whole[axis] || axis == tasks.order[0])) --axis;
  return axis;
}

}  // namespace

std::size_t StripPass::count_links(std::span<const ChainLink> links, const Side& input,
                                   const StageTasks& tasks, const Shapes& shapes) {
  const int axis = row_axis(tasks);
  const auto along_rows = [&](const ChainLink& link) {
    const auto* transform = std::get_if<Transform>(&link.work);
    return transform != nullptr && transform->axis == tasks.order[0];
  };
  const auto keeps_to_rows = [&](const ChainLink& link) {
    return std::holds_alternative<ElementLink>(link.work) && !link.whole[axis];
  };
  const Index bytes = tasks.block_of(input.box).product() * input.element_bytes();
  if (axis == 0 || input.buffer < 0 || tasks.shared || tasks.batch_step > 0 ||
      bytes < 4 * shapes.block_bytes || !along_rows(links.front())) {
    return 0;
  }
  const auto back = std::find_if_not(links.begin() + 1, links.end(), keeps_to_rows);
  return links.end() - back > 1 && along_rows(*back) ? back - links.begin() + 1 : 0;
}

StripPass::StripPass(std::span<ChainLink> links, Side input, Side output, const StageTasks& tasks,
                     const MakePass& make_pass)
    : axis_(row_axis(tasks)), input_(std::move(input)), output_(std::move(output)) {
  Side from = input_;
  for (ChainLink& link : links) {
    Side to = output_;
    if (&link != &links.back()) {
      to = {link.box, link.element, {Piece{.box = link.box}}};
      Indices extents = tasks.block_of(link.box);
      extents[axis_] = rows;
      const Index bytes =
          scratch_strides(extents, tasks.order, to.element_bytes(), false, to.pieces[0].strides);
      strip_bytes_ = std::max(strip_bytes_, round_up(bytes, cache_line) | cache_line);
    }
    from.buffer = 0;
    to.buffer = 1;
    passes_.push_back(make_pass(link, from, to));
    from = std::move(to);
  }
}

std::byte* StripPass::start_of(const Side& side, const Block& block, Index row) const {
  const Index skipped = (row - side.box.lower[axis_]) * side.pieces.front().strides[axis_];
  return block.buffers[side.buffer] + skipped * side.element_bytes();
}

void StripPass::run(const Block& block, const Box& /*part*/, const Worker& worker) const {
  const Worker inner{worker.work + 2 * strip_bytes_, 1, worker.ahead};
  Block strip = block;
  strip.next_axis = -1;
  for (Index row = input_.box.lower[axis_]; row < input_.box.upper[axis_]; row += rows) {
    strip.box.lower[axis_] = row;
    strip.box.upper[axis_] = row + rows;
    strip.buffers[1] = start_of(input_, block, row);
    for (Index number = 0; number < std::ssize(passes_); ++number) {
      strip.buffers = {strip.buffers[1], number + 1 < std::ssize(passes_)
                                             ? worker.work + number % 2 * strip_bytes_
                                             : start_of(output_, block, row)};
      passes_[number]->run(strip, strip.box, inner);
    }
  }
}

Index StripPass::work_bytes(int threads) const {
  Index most = 0;
  for (const auto& pass : passes_) most = std::max(most, pass->work_bytes(threads));
  return 2 * strip_bytes_ + most;
}

Index StripPass::legs() const {
  Index sum = 0;
  for (const auto& pass : passes_) sum += pass->legs();
  return sum;
}

std::string StripPass::describe() const {
  std::string text;
  for (const auto& pass : passes_) text += concat(text.empty() ? "" : ", ", pass->describe());
  return concat("by strips of ", rows, " rows: ", text);
}

}  // namespace weft::detail::cpu
