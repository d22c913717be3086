#include "schedule/stages/stage_cuts.hpp"

#include <set>

namespace weft::detail {
namespace {

/// The steps from `first` up to `last`, as a stage of their own.
Stage part_of(const Stage& stage, int first, int last) {
  const bool starts = first == 0;
  return {.precision = stage.precision,
          .box = starts ? stage.box : stage.steps[first - 1].box,
          .element = starts ? stage.element : stage.steps[first - 1].element,
          .steps = {stage.steps.begin() + first, stage.steps.begin() + last}};
}

/// The steps before which a new stage starts. Axes are grouped in forward order in both directions,
/// which keeps the contiguous ones together. The way back of a convolution mirrors the way there.
std::set<int> cuts_of(const Stage& stage, bool plain, const Platform& platform) {
  std::vector<int> steps;
  std::vector<Transform> transforms;
  for (int step = 0; step < std::ssize(stage.steps); ++step) {
    if (const auto* transform = std::get_if<Transform>(&stage.steps[step].work)) {
      steps.push_back(step);
      transforms.push_back(*transform);
      transforms.back().scale = 1;
    }
  }
  if (transforms.empty()) return {};
  const auto all = static_cast<int>(transforms.size());
  const bool forward = transforms.front().direction == Direction::forward;
  const bool turns = transforms.front().direction != transforms.back().direction;
  const int axes = turns ? all / 2 : all;
  const auto fits = [&](int first, int last) {
    const int begin = forward ? first : axes - last;
    const int end = forward ? last : axes - first;
    const int count = (end == axes && turns ? all - begin : end) - begin;
    const Stage rest = part_of(stage, steps[begin], steps[begin]);
    // Rounds take one axis at a time on their way through a transpose.
    return !rest.box.empty() && (platform.rounds == 0 || platform.ranks == 1) &&
           platform.accepts(std::span(transforms).subspan(begin, count), rest.box, rest.element,
                            plain && count == std::ssize(stage.steps));
  };
  std::set<int> cuts;
  for (int first = 0, last = axes; last > first; last = axes) {
    while (last > first + 1 && !fits(first, last)) --last;
    if ((first = last) == axes) break;
    const int cut = forward ? first : axes - first;
    cuts.insert(steps[cut]);
    if (turns) cuts.insert(steps[all - cut]);
  }
  return cuts;
}

}  // namespace

void cut_stages(CallDraft& call, const Platform& platform) {
  const bool plain = call.stages.size() == 1 && !call.source.separate && !call.target.separate;
  std::vector<StageDraft> stages;
  for (StageDraft& draft : call.stages) {
    std::set<int> cuts = cuts_of(draft.stage, plain, platform);
    if (cuts.empty()) {
      stages.push_back(std::move(draft));
      continue;
    }
    cuts.insert(static_cast<int>(draft.stage.steps.size()));
    int first = 0;
    for (const int last : cuts) {
      stages.push_back({part_of(draft.stage, first, last), draft.phase});
      first = last;
    }
  }
  call.stages = std::move(stages);
}

}  // namespace weft::detail
