#include "schedule/stages/draft_builder.hpp"

#include <utility>

namespace weft::detail {

DraftBuilder::DraftBuilder(const Problem& problem, const Platform& platform,
                           const Distribution& distribution, const Indices& extents,
                           Element element, AxisSet whole)
    : problem_(problem),
      platform_(platform),
      distribution_(distribution),
      extents_(extents),
      element_(element) {
  begin_phase({}, {}, {}, whole);
}

Box DraftBuilder::box_after(const CheckedOperations& operations) const {
  Box result = box();
  if (distribution_.whole()[0]) {
    result.upper[0] = operations.batch;
  } else {
    result.lower[0] /= extents_[0] / operations.batch;
    result.upper[0] /= extents_[0] / operations.batch;
  }
  return result;
}

void DraftBuilder::add(const Transform& transform) {
  PhaseDraft& phase = call_.phases.back();
  extents_[transform.axis] = transform.outputs();
  if (transform.kind == Kind::rfft) {
    element_ = transform.direction == Direction::forward ? problem_.spectral_type() : problem_.type;
  }
  phase.turns_in_place = phase.first_axis == transform.axis && phase.last_axis == transform.axis &&
                         extents_[0] == arrived_batch_;
  if (phase.first_axis < 0) phase.first_axis = transform.axis;
  phase.last_axis = transform.axis;
  add_step({transform, box(), element_});
}

void DraftBuilder::add(const CheckedOperations& operations, const Layout& layout) {
  if (operations.operations.empty()) return;
  add_step({elementwise_of(operations, layout, box(), problem_.options.origin),
            box_after(operations), operations.output});
  extents_[0] = operations.batch;
}

void DraftBuilder::add(const MultiplyTwiddle& twiddle) {
  add_step({Elementwise{Position::middle, {twiddle}, {0, 0}, box().lower}, box(), twiddle.to});
}

void DraftBuilder::transpose(const Distribution& to, AxisSet whole,
                             const std::optional<Neighbours>& known) {
  const Box before = box();
  const Box after = to.box(platform_.rank, extents_);
  const Neighbours neighbours =
      known ? *known
            : Neighbours{to.meeting(before, extents_, platform_.most_peers),
                         distribution_.meeting(after, extents_, platform_.most_peers)};
  const bool keeps_columns = distribution_.splits_alike(to, extents_.size() - 1);
  distribution_ = to;
  begin_phase({before}, {after}, neighbours, whole);
  call_.phases.back().keeps_columns = keeps_columns;
}

void DraftBuilder::fold(const Fold& fold, const Distribution& to, const Indices& extents,
                        ElementType type, AxisSet whole) {
  const Box after = to.box(platform_.rank, extents);
  const LineHolders line = holders(fold, distribution_, extents_, after);
  if (!call_.stages.back().stage.steps.empty()) begin_stage();
  StageDraft& copy = call_.stages.back();
  copy.fold = fold;
  copy.stage.box = Box::of_shape(extents_ = extents);
  copy.stage.element = element_ = type;
  call_.phases.back().chunk_axis = -1;
  distribution_ = to;
  // A copy may hold parts of any row, and meets nearly every rank anyway.
  begin_phase(line.mine, {after},
              {to.meeting(copy.stage.box, extents, platform_.most_peers), line.meeting}, whole);
}

void DraftBuilder::unfold(const Fold& fold, const Distribution& to, const Indices& extents,
                          ElementType type) {
  const Box all = Box::of_shape(extents_);
  const LineHolders line = holders(fold, to, extents, box());
  begin_phase({box()}, line.mine,
              {line.meeting, distribution_.meeting(all, extents_, platform_.most_peers)},
              AxisSet().set());
  call_.phases.back().order = {0, fold.rows.slow_axis(), fold.rows.fast_axis};
  StageDraft& copy = call_.stages.back();
  copy.fold = fold;
  copy.stage.box = all;
  distribution_ = to;
  extents_ = extents;
  element_ = type;
}

CallDraft DraftBuilder::finish(const Side& source, const Side& target) && {
  call_.source = source;
  call_.target = target;
  return std::move(call_);
}

DraftBuilder::LineHolders DraftBuilder::holders(const Fold& fold, const Distribution& line,
                                                const Indices& extents, const Box& rows) const {
  LineHolders holders;
  for (const auto& [rank, held] :
       line.meeting(Box::of_shape(extents), extents, platform_.most_peers)) {
    for (const Box& part : folded(held, fold)) {
      if (rank == platform_.rank) holders.mine.push_back(part);
      if (!intersect(part, rows).empty()) holders.meeting.push_back({rank, part});
    }
  }
  // Where the rows reach beyond the line, each rank stands in as the holder of the rest of its own.
  // That memory is never copied from or to the line.
  const Index positions = rows.upper[fold.rows.slow_axis()] * fold.rows.length;
  const Fold straight{fold.rows, {{0, positions, 0, 1}}};
  for (const Box& part : folded({{0, extents[1]}, {rows.upper[0], positions}}, straight)) {
    const Box rest = intersect(part, rows);
    if (rest.empty()) continue;
    holders.mine.push_back(rest);
    holders.meeting.push_back({platform_.rank, rest});
  }
  return holders;
}

void DraftBuilder::begin_phase(const std::vector<Box>& before, const std::vector<Box>& after,
                               const Neighbours& neighbours, AxisSet whole) {
  PhaseDraft& phase = call_.phases.emplace_back();
  phase.first = call_.phases.size() == 1;
  arrived_batch_ = extents_[0];
  for (const Box& mine : before) {
    for (const auto& [peer, box] : neighbours.targets) phase.sent.push_back({peer, mine, box});
  }
  for (const Box& mine : after) {
    for (const auto& [peer, box] : neighbours.sources) phase.received.push_back({peer, box, mine});
  }
  // The slowest axis that is long enough keeps the rows of every chunk whole.
  const Indices typical = distribution_.given ? extents_ : distribution_.box(0, extents_).extents();
  Index longest = 1;
  for (int axis = 0; axis < extents_.size() && longest < platform_.chunks; ++axis) {
    if (whole[axis] || typical[axis] <= longest) continue;
    phase.chunk_axis = axis;
    longest = typical[axis];
  }
  begin_stage();
}

void DraftBuilder::begin_stage() {
  call_.stages.push_back(
      {{.precision = real_type(problem_.type), .box = box(), .element = element_},
       static_cast<int>(call_.phases.size()) - 1});
}

void DraftBuilder::add_step(Step step) {
  if (call_.stages.back().fold) begin_stage();
  element_ = step.element;
  call_.stages.back().stage.steps.push_back(std::move(step));
}

}  // namespace weft::detail
