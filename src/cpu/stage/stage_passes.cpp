#include "cpu/stage/stage_passes.hpp"

#include <algorithm>
#include <tuple>

#include "cpu/memory/scratch_layout.hpp"
#include "cpu/operations/strip_pass.hpp"
#include "cpu/stage/stream_pass.hpp"
#include "cpu/stage/transform_pass.hpp"

namespace weft::detail::cpu {
namespace {

bool reads_in_order(const std::vector<ChainLink>& chain, const StageTasks& tasks) {
  const auto* transform = std::get_if<Transform>(&chain.front().work);
  return transform != nullptr && transform->axis == tasks.order[0];
}

bool always_in_place(const Side& input, const Side& target, const RunnerSettings& settings) {
  const Piece& first = target.pieces.front();
  const auto place = [&](const Piece& piece) {
    const Space space =
        settings.in_place && piece.space == Space::output ? Space::input : piece.space;
    return std::tuple(space, piece.rank, piece.offset, piece.first_array);
  };
  return std::ranges::any_of(input.pieces,
                             [&](const Piece& piece) { return place(piece) == place(first); });
}

}  // namespace

StagePasses::StagePasses(const Stage& stage, std::vector<ChainLink> chain, const StageTasks& tasks,
                         const RunnerSettings& settings, MethodMaker make_method)
    : shapes_(shapes_of(settings.variant)), fetcher_(shapes_.ahead_bytes, shapes_.across_bytes) {
  const Index share = tasks.bytes / tasks.threads;
  large_ = share >= shapes_.large_bytes;
  const auto side_of = [&](const Box& box, Element element, const std::vector<Piece>& pieces) {
    const bool handed_over = pieces.size() > 1 || (tasks.threads > 1 && !tasks.alone);
    const bool far = share >= (handed_over ? shapes_.handed_bytes : shapes_.far_bytes);
    const bool cached =
        !handed_over && tasks.bytes * settings.node_ranks <= shapes_.unfetched_bytes;
    return Side{box, element, pieces, -1, far, cached, large_};
  };
  const Step& last = stage.steps.back();
  Side input = side_of(stage.box, stage.element, stage.sources);
  Side target = side_of(last.box, last.element, stage.destinations);
  // The call before may have streamed it, and no core foresees reads across rows.
  if (!reads_in_order(chain, tasks) && shapes_.streams(tasks.bytes, Space::output, false, settings))
    input.cached = false;
  choose_streaming(chain, input, target, tasks, settings);
  const bool by_blocks = streams_by_blocks(chain, target, tasks);
  plan_fetching(chain, input, target, tasks);
  const auto make_pass = [&](ChainLink& link, const Side& from,
                             const Side& to) -> std::unique_ptr<Pass> {
    if (auto* element = std::get_if<ElementLink>(&link.work)) {
      if (element->work.sums) link.whole.set(0);
      return std::make_unique<ElementPass>(std::move(element->work), element->array, from, to,
                                           link.whole);
    }
    const LineUse use{.transform = std::get<Transform>(link.work),
                      .precision = stage.precision,
                      .streams = may_stream_ && to.buffer < 0,
                      .variant = settings.variant,
                      .threads = tasks.shared ? tasks.threads : 1};
    return std::make_unique<TransformPass>(use, from, to, tasks.block_of(from.box), make_method);
  };
  for (std::span rest(chain); !rest.empty();) {
    const std::size_t strips = StripPass::count_links(rest, input, tasks, shapes_);
    const std::span links = rest.first(std::max<std::size_t>(strips, 1));
    const bool to_target =
        strips == 0 && (rest.size() == 1 ? !by_blocks : works_in_target(rest, target));
    Side output = to_target ? target : scratch_side(links.back(), input, tasks);
    auto pass = strips > 0 ? std::make_unique<StripPass>(links, input, output, tasks, make_pass)
                           : make_pass(links.front(), input, output);
    entries_.push_back({std::move(pass), input.box, links.front().whole});
    rest = rest.subspan(links.size());
    // What a pass has written to the target is as near as a scratch buffer would be.
    if (to_target) {
      place_block(target, tasks.block_of(target.box).product() * target.element_bytes());
      output = target;
    }
    input = std::move(output);
  }
  if (by_blocks) {
    entries_.push_back(
        {std::make_unique<StreamPass>(input, target, tasks.block_of(target.box), stage.precision),
         input.box});
  }
  lay_out_scratch(tasks, by_blocks);
  Index later_legs = 0;
  for (const Entry& entry : std::span(entries_).subspan(1)) later_legs += entry.pass->legs();
  fetcher_.set_legs(entries_.front().pass->legs(), later_legs);
}

void StagePasses::choose_streaming(const std::vector<ChainLink>& chain, const Side& input,
                                   const Side& target, const StageTasks& tasks,
                                   const RunnerSettings& settings) {
  const Piece& piece = target.pieces.front();
  const Index element = target.element_bytes();
  const Index results = target.box.count() * element;
  const Index row_bytes = target.box.extent(tasks.order[0]) * element;
  const Index piece_bytes = piece.box.extent(tasks.order[0]) * element;
  const auto* transform = std::get_if<Transform>(&chain.front().work);
  const bool crowded =
      chain.size() == 1 && transform != nullptr &&
      crowds_caches(piece.strides[transform->axis] * element, target.box.extent(transform->axis)) &&
      shapes_.streams_crowded(results / tasks.threads);
  // Short pieces of rows, as in tile order, would each wait for their cache lines.
  const bool scattered = results >= shapes_.stream_bytes && 8 * piece_bytes <= row_bytes &&
                         piece_bytes <= shapes_.row_bytes;
  const bool huge = shapes_.streams(results, piece.space, row_bytes % cache_line != 0, settings);
  streams_in_place_ = crowded && huge && input.pieces.size() == 1 && target.pieces.size() == 1 &&
                      input.box == target.box;
  may_stream_ = streams_in_place_ ||
                ((crowded || scattered || huge) && !always_in_place(input, target, settings));
}

void StagePasses::plan_fetching(const std::vector<ChainLink>& chain, Side& input, Side& target,
                                const StageTasks& tasks) {
  if (chain.size() < 2 || tasks.shared || tasks.batch_step > 0 || tasks.cuts.count() < 2) return;
  const bool in_order = reads_in_order(chain, tasks);
  if (!fetcher_.add(input, tasks.block_of(input.box), in_order, &Lookahead::reads)) return;
  input.far = false;
  // An operation may store elsewhere, or nothing.
  if (may_stream_ || !std::holds_alternative<Transform>(chain.back().work)) return;
  const bool written_first = in_order && works_in_target(chain, target);
  if (fetcher_.add(target, tasks.block_of(target.box), written_first, &Lookahead::writes)) {
    target.far = false;
  }
}

// Then the caches need not hold a scratch buffer as well.
bool StagePasses::works_in_target(std::span<const ChainLink> links, const Side& target) const {
  const auto keeps_shape = [&](const ChainLink& link) {
    return std::holds_alternative<Transform>(link.work) && link.box == target.box &&
           link.element == target.element;
  };
  return !may_stream_ && target.pieces.size() == 1 && std::ranges::all_of(links, keeps_shape);
}

// Tiles across rows that end within a cache line would leave many such lines half written. The
// caller's rows may start anywhere, which matters if they are short.
bool StagePasses::streams_by_blocks(const std::vector<ChainLink>& chain, const Side& target,
                                    const StageTasks& tasks) const {
  const auto* transform = std::get_if<Transform>(&chain.back().work);
  const Index fastest = tasks.order[0];
  if (!may_stream_ || tasks.shared || chain.size() < 2 || transform == nullptr ||
      transform->axis == fastest) {
    return false;
  }
  const Indices block = tasks.block_of(target.box);
  const auto has_rows = [&](const Piece& piece) {
    return piece.strides[fastest] == 1 && piece.first_array < 0;
  };
  const Index row_bytes = block[fastest] * target.element_bytes();
  const bool aligned = target.pieces.front().space == Space::workspace;
  return (row_bytes % cache_line != 0 || (!aligned && row_bytes < shapes_.wide_row_bytes)) &&
         block.product() * target.element_bytes() <= shapes_.waiting_bytes &&
         std::ranges::all_of(target.pieces, has_rows);
}

Side StagePasses::scratch_side(const ChainLink& link, const Side& input, const StageTasks& tasks) {
  if (input.buffer >= 0 && link.box == input.box && link.element == input.element &&
      !link.whole[0]) {
    return input;
  }
  Side side{link.box, link.element, {Piece{.box = link.box}}, input.buffer == 0 ? 1 : 0};
  const Index bytes = scratch_strides(tasks.block_of(link.box), tasks.order, side.element_bytes(),
                                      tasks.whole.count() > 2, side.pieces[0].strides);
  buffer_bytes_[side.buffer] = std::max(buffer_bytes_[side.buffer], bytes);
  place_block(side, bytes);
  return side;
}

void StagePasses::place_block(Side& side, Index bytes) const {
  side.far = bytes >= shapes_.spilled_bytes;
  side.cached = bytes <= shapes_.unfetched_bytes;
}

void StagePasses::lay_out_scratch(const StageTasks& tasks, bool by_blocks) {
  ScratchLayout layout;
  layout.take(buffer_bytes_[0]);
  second_buffer_at_ = layout.take(buffer_bytes_[1]);
  if (by_blocks) other_buffers_at_ = layout.take(layout.total());
  scratch_bytes_ = layout.total();
  for (Entry& entry : entries_) {
    const Pass& pass = *entry.pass;
    const Index alone = round_up(pass.work_bytes(1), cache_line);
    const Index together = pass.threaded() ? pass.work_bytes(tasks.threads) : alone * tasks.threads;
    // The backlog of the last pass waits in its work area while the others run.
    const bool apart = &entry == &entries_.back() && may_stream_ && !tasks.shared;
    entry.work_at = apart ? scratch_bytes_ : layout.total();
    scratch_bytes_ = std::max(
        scratch_bytes_, entry.work_at + round_up(tasks.shared ? together : alone, cache_line));
  }
}

int StagePasses::sweeps() const {
  // A block that fits no cache makes each pass a sweep.
  const bool spills = std::max(buffer_bytes_[0], buffer_bytes_[1]) > 2 * plane_bytes;
  int count = 1;
  for (const Entry& entry : entries_) count += entry.pass->sweeps() - 1;
  return count + (spills ? static_cast<int>(entries_.size()) - 1 : 0);
}

}  // namespace weft::detail::cpu
