#include "schedule/memory/storage.hpp"

namespace weft::detail {
namespace {

using Place = Storage::Kind;

/// Whether it touches the caller's array in a way that the layout does not tell.
bool is_opaque(const Stage& stage, Position position) {
  for (const Step& step : stage.steps) {
    const auto* elementwise = std::get_if<Elementwise>(&step.work);
    if (elementwise == nullptr || elementwise->position != position) continue;
    for (const StageOperation& operation : elementwise->operations) {
      const auto* callback = std::get_if<Callback>(&operation);
      if (callback != nullptr && callback->raw) return true;
      if (std::holds_alternative<SumBatch>(operation)) return true;
      if (std::holds_alternative<SumShells>(operation)) return true;
    }
  }
  return false;
}

}  // namespace

bool keeps_shape(const StageDraft& draft) {
  return !draft.stage.steps.empty() && draft.stage.box == draft.stage.result_box() &&
         draft.stage.element == draft.stage.result_element() &&
         !is_opaque(draft.stage, Position::load) && !is_opaque(draft.stage, Position::store);
}

bool stores(const Stage& stage) {
  if (stage.steps.empty()) return false;
  const auto* last = std::get_if<Elementwise>(&stage.steps.back().work);
  return last != nullptr && last->position == Position::store;
}

void split_last_stage(std::vector<StageDraft>& stages) {
  Stage& first = stages.back().stage;
  Stage second{.precision = first.precision};
  if (stores(first)) {
    second.steps.push_back(first.steps.back());
    first.steps.pop_back();
  }
  second.box = first.result_box();
  second.element = first.result_element();
  stages.push_back({std::move(second), stages.back().phase});
}

bool overwrites_only_itself(const Stage& stage, const Piece& from, const Piece& to) {
  if (stage.box.empty()) return true;
  if (is_opaque(stage, Position::load) || is_opaque(stage, Position::store)) return false;
  const Element result = stage.result_element();
  int halved = -1;
  for (const Step& step : stage.steps) {
    const auto* transform = std::get_if<Transform>(&step.work);
    if (transform != nullptr && transform->kind == Kind::rfft) halved = transform->axis;
  }
  if (halved < 0 && result.bytes != stage.element.bytes) return false;
  for (int axis = 0; axis < from.box.dimensions(); ++axis) {
    if (from.box.extent(axis) == 1 && to.box.extent(axis) == 1) continue;
    if (axis == halved && from.strides[axis] == 1 && to.strides[axis] == 1) continue;
    if (from.strides[axis] * stage.element.bytes != to.strides[axis] * result.bytes) return false;
    if (axis != halved && from.box.extent(axis) != to.box.extent(axis)) return false;
  }
  return true;
}

std::vector<Storage> plan_storage(CallDraft& call, bool in_place, bool overwrite_source) {
  std::vector<StageDraft>& stages = call.stages;
  const Piece source = piece_of(call.source, Space::input);
  const Piece target = piece_of(call.target, Space::output);
  const auto clashes = [&](const StageDraft& draft) {
    return in_place && !overwrites_only_itself(draft.stage, source, target);
  };
  if (stages.size() == 1 && clashes(stages.front())) split_last_stage(stages);

  const int count = static_cast<int>(stages.size());
  std::vector<Storage> results(count);
  // From the end: a stage writes where its successor does, if that one can work in place.
  std::vector<bool> placed(count, true);
  for (int index = count - 2; index >= 0; --index) {
    const StageDraft& next = stages[index + 1];
    if (next.phase != stages[index].phase) {
      results[index] = {Place::written, index};
    } else {
      results[index] = results[index + 1];
      placed[index] = placed[index + 1] && keeps_shape(next);
    }
  }
  // From the start: the others work in place on what they read, or get memory of their own.
  for (int index = 0; index < count - 1; ++index) {
    const bool reads_source = index == 0 || results[index - 1].kind == Place::source;
    const bool to_target = results[index].kind == Place::target;
    if (placed[index] && !(reads_source && to_target && clashes(stages[index]))) continue;
    // Staying in the caller's array is a gain only if some later stage can leave it safely.
    const bool can_leave = index + 2 < count || !clashes(stages.back());
    const bool source_serves = in_place ? can_leave : overwrite_source;
    if (keeps_shape(stages[index]) && (!reads_source || source_serves)) {
      const Storage before = index == 0 ? Storage{Place::source} : results[index - 1];
      results[index] = {reads_source ? Place::source : Place::read, before.transfer};
    } else {
      results[index] = {Place::written, index};
    }
  }
  return results;
}

}  // namespace weft::detail
