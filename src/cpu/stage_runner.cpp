#include <algorithm>

#include "cpu/blocks.hpp"
#include "cpu/carver.hpp"
#include "cpu/chain.hpp"
#include "cpu/runners.hpp"
#include "cpu/shapes.hpp"
#include "cpu/team.hpp"
#include "cpu/transform_pass.hpp"

namespace weft::detail::cpu {
namespace {

/// The largest block that is worth keeping between two transforms.
constexpr Index plane_bytes = 5 << 20;

Index bytes_of(const Box& box, Element element) {
  return box.count() * static_cast<Index>(element.bytes);
}

/// Threads take whole blocks if there are enough. Otherwise they share each pass of each block.
class StageRunner final : public Runner {
 public:
  StageRunner(const Stage& stage, const RunnerSettings& settings, MethodMaker make_method)
      : shapes_(shapes_of(settings.variant)),
        source_{stage.box, stage.element, stage.sources},
        target_{stage.steps.back().box, stage.steps.back().element, stage.destinations},
        order_(fastest_first(stage.sources.front())) {
    std::vector<ChainLink> chain = make_chain(stage);
    Index bytes = bytes_of(stage.box, stage.element);
    for (const ChainLink& link : chain) bytes = std::max(bytes, bytes_of(link.box, link.element));
    source_.far = target_.far = bytes >= shapes_.far_bytes;
    may_stream_ = bytes_of(target_.box, target_.element) >= shapes_.stream_bytes;
    threads_ = threads_for(bytes, settings.threads);
    cut_blocks(chain, bytes);
    make_passes(chain, {.precision = stage.precision, .variant = settings.variant}, make_method);
    lay_out_scratch();
  }

  void run(const Addresses& addresses) override {
    const bool stream = may_stream_ && !in_place(addresses);
    for_each_task(shared_ ? 1 : threads_, tasks_.count(), [&](Index task, int thread) {
      std::byte* scratch = addresses.scratch + thread * thread_bytes_;
      Block block{
          addresses, tasks_.part(task), {scratch, scratch + second_buffer_at_}, stream, next_axis_};
      const Index end = block.box.upper[0];
      do {
        if (batch_step_ > 0) block.box.upper[0] = std::min(end, block.box.lower[0] + batch_step_);
        for (const Entry& entry : passes_) run_pass(entry, block, scratch + work_at_);
        block.box.lower[0] = block.box.upper[0];
      } while (block.box.lower[0] < end);
    });
  }

  std::size_t scratch_bytes() const override { return thread_bytes_ * (shared_ ? 1 : threads_); }

  int sweeps() const override {
    // A block that fits no cache makes each pass a sweep.
    const bool spills = std::max(buffer_bytes_[0], buffer_bytes_[1]) > 2 * plane_bytes;
    int count = 1;
    for (const Entry& entry : passes_) count += entry.pass->sweeps() - 1;
    return count + (spills ? static_cast<int>(passes_.size()) - 1 : 0);
  }

  std::string describe() const override {
    std::string text;
    for (const Entry& entry : passes_) text += (text.empty() ? "" : ", ") + entry.pass->describe();
    if (passes_.size() > 1) text += concat("; blocks of ", block_extents_);
    return text + concat("; ", threads_, threads_ == 1 ? " thread" : " threads");
  }

 private:
  struct Entry {
    std::unique_ptr<Pass> pass;
    Box box;
    AxisSet whole;
  };

  void cut_blocks(const std::vector<ChainLink>& chain, Index bytes) {
    for (const ChainLink& link : chain) whole_ |= link.whole;
    const Index points = source_.box.count();
    Index wanted = threads_ == 1 ? points : points / (8 * threads_);
    if (chain.size() > 1) wanted = std::min(wanted, shapes_.block_bytes / ceil_div(bytes, points));
    tasks_ = cut_box(source_.box, whole_, order_, fastest_first(target_.pieces.front())[0], wanted);
    block_extents_ = tasks_.extents;
    // One thread adds up a whole group of the batch, in order, a block at a time.
    const auto* last = std::get_if<ElementLink>(&chain.back().work);
    if (last != nullptr && last->work.sums && !whole_[0]) {
      batch_step_ = tasks_.extents[0];
      tasks_.extents[0] = round_up(batch_step_, last->work.group);
    }
    for (const Index axis : tasks_.axes) {
      if (block_extents_[axis] >= source_.box.extent(axis)) continue;
      next_axis_ = static_cast<int>(axis);
      break;
    }
    const Index count = tasks_.count();
    const bool balanced = 4 * count >= 3 * round_up(count, threads_);
    const Index block_bytes = block_extents_.product() * ceil_div(bytes, points);
    shared_ =
        !balanced && threads_for(block_bytes, threads_) > std::min<Index>(count, threads_ - 1);
    if (!shared_) threads_ = static_cast<int>(std::min<Index>(threads_, count));
  }

  Side scratch_side(const ChainLink& link, const Side& input) {
    if (input.buffer >= 0 && link.box == input.box && link.element == input.element &&
        !link.whole[0]) {
      return input;
    }
    Side side{link.box, link.element, {Piece{.box = link.box}}, input.buffer == 0 ? 1 : 0};
    Indices extents = block_extents_;
    for (int axis = 0; axis < extents.size(); ++axis) {
      if (whole_[axis]) extents[axis] = link.box.extent(axis);
    }
    const Index bytes =
        scratch_strides(extents, order_, side.element_bytes(), side.pieces[0].strides);
    buffer_bytes_[side.buffer] = std::max(buffer_bytes_[side.buffer], bytes);
    side.far = bytes >= shapes_.far_bytes;
    return side;
  }

  void make_passes(std::vector<ChainLink>& chain, LineUse use, MethodMaker make_method) {
    Side input = source_;
    for (ChainLink& link : chain) {
      Side output = &link == &chain.back() ? target_ : scratch_side(link, input);
      Entry& entry = passes_.emplace_back(Entry{nullptr, input.box, link.whole});
      if (auto* element = std::get_if<ElementLink>(&link.work)) {
        if (element->work.sums) entry.whole.set(0);
        entry.pass = std::make_unique<ElementPass>(std::move(element->work), element->array, input,
                                                   output, entry.whole);
      } else {
        use.transform = std::get<Transform>(link.work);
        entry.pass =
            std::make_unique<TransformPass>(use, input, output, block_extents_, make_method);
      }
      input = std::move(output);
    }
  }

  void lay_out_scratch() {
    Index work_bytes = 0;
    for (const Entry& entry : passes_) {
      const Pass& pass = *entry.pass;
      const Index alone = round_up(pass.work_bytes(1), cache_line);
      const Index together = pass.threaded() ? pass.work_bytes(threads_) : alone * threads_;
      work_bytes = std::max(work_bytes, shared_ ? together : alone);
    }
    Carver carver;
    carver.take(buffer_bytes_[0]);
    second_buffer_at_ = carver.take(buffer_bytes_[1]);
    work_at_ = carver.take(work_bytes);
    thread_bytes_ = carver.total();
  }

  /// Then the results are in the cache already, and streaming them would only evict them.
  bool in_place(const Addresses& addresses) const {
    const std::byte* first = addresses.locate(target_.pieces.front());
    return std::any_of(source_.pieces.begin(), source_.pieces.end(),
                       [&](const Piece& piece) { return addresses.locate(piece) == first; });
  }

  void run_pass(const Entry& entry, const Block& block, std::byte* work) const {
    const Pass& pass = *entry.pass;
    if (!shared_ || pass.threaded())
      return pass.run(block, block.box, work, shared_ ? threads_ : 1);
    Box box = entry.box;
    narrow(box, block.box);
    const Cuts parts = cut_box(box, entry.whole, order_, order_[0], box.count() / (2 * threads_));
    const Index stride = round_up(pass.work_bytes(1), cache_line);
    for_each_task(threads_, parts.count(), [&](Index part, int thread) {
      Box bounds = parts.part(part);
      narrow(bounds, block.box);
      pass.run(block, bounds, work + thread * stride, 1);
    });
  }

  Shapes shapes_;
  Side source_;
  Side target_;
  /// The axes of the source and of the scratch buffers, fastest first.
  Indices order_;
  AxisSet whole_;
  Cuts tasks_;
  Indices block_extents_;
  /// If not 0, a task is several blocks, each of this many batch entries.
  Index batch_step_ = 0;
  std::vector<Entry> passes_;
  int next_axis_ = 0;
  int threads_ = 1;
  bool shared_ = false;
  bool may_stream_ = false;
  std::array<Index, 2> buffer_bytes_{};
  Index second_buffer_at_ = 0;
  Index work_at_ = 0;
  Index thread_bytes_ = 0;
};

}  // namespace

bool accepts(std::span<const Transform> transforms, const Box& box, Element element, bool /*plain*/,
             const RunnerSettings& /*settings*/) {
  Indices extents = Indices::filled(box.dimensions(), 1);
  // A block takes whole cache lines of the last axis, which is most likely the fastest.
  const int last = box.dimensions() - 1;
  extents[last] = std::min<Index>(box.extent(last), max_lanes);
  for (const Transform& transform : transforms) {
    extents[transform.axis] = std::max(transform.samples, transform.modes);
  }
  return extents.product() <= plane_bytes / static_cast<Index>(element.bytes);
}

std::unique_ptr<Runner> make_runner(const Stage& stage, const RunnerSettings& settings,
                                    MethodMaker make_method) {
  if (stage.steps.empty()) return make_move_runner(stage, settings);
  return std::make_unique<StageRunner>(stage, settings, make_method);
}

}  // namespace weft::detail::cpu
