#include <algorithm>

#include "base/arithmetic.hpp"
#include "cpu/kernels.hpp"
#include "cpu/runners.hpp"
#include "cpu/stage/stage_passes.hpp"
#include "cpu/stage/threads.hpp"
#include "program/progress_hook.hpp"

namespace weft::detail::cpu {
namespace {

class StageRunner final : public Runner {
 public:
  StageRunner(const Stage& stage, std::vector<ChainLink> chain, const RunnerSettings& settings,
              MethodMaker make_method)
      : sources_(stage.sources),
        first_destination_(stage.destinations.front()),
        tasks_(stage, chain, shapes_of(settings.variant), settings.threads),
        passes_(stage, std::move(chain), tasks_, settings, make_method) {
    start_threads(tasks_.threads, settings.threads);
  }

  void run(const Addresses& addresses) override {
    const bool stream =
        passes_.streams_in_place() || (passes_.may_stream() && !in_place(addresses));
    const Index count = tasks_.cuts.count();
    for_each_task(workers(), tasks_.chunks, [&](Index chunk, int thread) {
      std::byte* scratch = addresses.scratch + thread * passes_.scratch_bytes();
      Lookahead ahead;
      ahead.claims = passes_.claims();
      const Index end = share_start(count, tasks_.chunks, chunk + 1);
      const Index first = share_start(count, tasks_.chunks, chunk);
      for (Index task = first; task < end; ++task) {
        // What follows may be at work in another thread, and must then not be prefetched.
        const bool goes_on = task + 1 < end;
        const Block block{
            addresses, tasks_.cuts.part(task),          passes_.buffers(scratch, task),
            stream,    goes_on ? tasks_.next_axis : -1, task == first};
        run_task(block, task, scratch, ahead);
        ProgressHook::run_if_due();
      }
      drain(ahead);
    });
  }

  std::size_t scratch_bytes() const override { return passes_.scratch_bytes() * workers(); }
  int sweeps() const override { return passes_.sweeps(); }

  std::string describe() const override {
    std::string text;
    for (const Entry& entry : passes_.entries()) {
      text += (text.empty() ? "" : ", ") + entry.pass->describe();
    }
    if (passes_.entries().size() > 1) text += concat("; blocks of ", tasks_.block_extents);
    return text + concat("; ", tasks_.threads, tasks_.threads == 1 ? " thread" : " threads");
  }

 private:
  using Entry = StagePasses::Entry;

  /// The threads that take tasks of their own.
  int workers() const { return tasks_.shared ? 1 : tasks_.threads; }

  bool in_place(const Addresses& addresses) const {
    const std::byte* first = addresses.locate(first_destination_);
    return std::any_of(sources_.begin(), sources_.end(),
                       [&](const Piece& piece) { return addresses.locate(piece) == first; });
  }

  void run_task(Block block, Index task, std::byte* scratch, Lookahead& ahead) const {
    const BlockFetcher& fetcher = passes_.fetcher();
    const bool fetches = !fetcher.empty();
    const Box next = fetches && block.next_axis >= 0 ? tasks_.cuts.part(task + 1) : Box{};
    if (fetches) fetcher.begin(block, next, ahead);
    const Index end = block.box.upper[0];
    do {
      if (tasks_.batch_step > 0) {
        block.box.upper[0] = std::min(end, block.box.lower[0] + tasks_.batch_step);
      }
      for (const Entry& entry : passes_.entries()) {
        if (tasks_.shared) {
          share_pass(entry, block, scratch + entry.work_at);
        } else {
          entry.pass->run(block, block.box, {scratch + entry.work_at, 1, ahead});
        }
        if (fetches && &entry == passes_.entries().data()) fetcher.go_on(block, next, ahead);
      }
      block.box.lower[0] = block.box.upper[0];
    } while (block.box.lower[0] < end);
  }

  void share_pass(const Entry& entry, const Block& block, std::byte* work) const {
    const Pass& pass = *entry.pass;
    const auto run_part = [&](const Box& part, std::byte* own_work, int threads) {
      Lookahead ahead;
      ahead.claims = passes_.claims();
      pass.run(block, part, {own_work, threads, ahead});
      drain(ahead);
    };
    const int threads = tasks_.threads;
    if (pass.threaded()) return run_part(block.box, work, threads);
    Box box = entry.box;
    narrow(box, block.box);
    const Cuts parts = cut_box(box, entry.whole, tasks_.order, tasks_.order[0],
                               ceil_div(box.count(), threads), tasks_.tile_lines);
    const Index stride = round_up(pass.work_bytes(1), cache_line);
    for_each_task(threads, parts.count(), [&](Index part, int thread) {
      Box bounds = parts.part(part);
      narrow(bounds, block.box);
      run_part(bounds, work + thread * stride, 1);
    });
  }

  std::vector<Piece> sources_;
  Piece first_destination_;
  StageTasks tasks_;
  StagePasses passes_;
};

}  // namespace

bool accepts(std::span<const Transform> transforms, const Box& box, Element element, bool /*plain*/,
             const RunnerSettings& settings) {
  Indices extents = Indices::filled(box.dimensions(), 1);
  // A block takes whole cache lines of the last axis, which is most likely the fastest.
  const int last = box.dimensions() - 1;
  extents[last] = std::min<Index>(box.extent(last), max_lanes);
  AxisSet axes;
  for (const Transform& transform : transforms) {
    axes.set(transform.axis);
    extents[transform.axis] = std::max(transform.samples, transform.modes);
  }
  // A third axis is better off in a stage of its own, unless all stays in one L2 cache, or each
  // thread has batch entries that nearly do. A real inverse needs room between stages anyway.
  const bool real_inverse =
      transforms.back().kind == Kind::rfft && transforms.front().direction == Direction::backward;
  const bool whole_volumes =
      box.extent(0) >= 2 * Index{settings.threads} || (real_inverse && settings.threads == 1);
  const Index volume_bytes = whole_volumes ? 2 << 20 : 256 << 10;
  const Index most_bytes = axes.count() > 2 ? volume_bytes : plane_bytes;
  return extents.product() <= most_bytes / static_cast<Index>(element.bytes);
}

std::unique_ptr<Runner> make_runner(const Stage& stage, const RunnerSettings& settings,
                                    MethodMaker make_method) {
  if (stage.steps.empty()) return make_move_runner(stage, settings);
  return std::make_unique<StageRunner>(stage, make_chain(stage), settings, make_method);
}

}  // namespace weft::detail::cpu
