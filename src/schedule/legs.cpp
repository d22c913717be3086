#include "schedule/legs.hpp"

#include <algorithm>

#include "schedule/long_legs.hpp"
#include "schedule/operations.hpp"
#include "schedule/sides.hpp"

namespace weft::detail {
namespace {

Direction opposite(Direction direction) {
  return direction == Direction::forward ? Direction::backward : Direction::forward;
}

/// Walks through the phases, keeping track of the data's extents and type.
class Plotter {
 public:
  Plotter(const Problem& problem, const Journey& journey, Direction direction, const Route& route)
      : problem_(problem),
        journey_(journey),
        phases_(journey.itinerary.phases),
        route_(route),
        direction_(direction),
        physical_(direction == Direction::forward),
        extents_(physical_ ? problem.physical_extents() : problem.spectral_extents()),
        phase_(physical_ ? 0 : static_cast<int>(phases_.size()) - 1) {}

  Course plot() {
    const CheckedOperations load = checked(operations().load, Position::load);
    element_ = load.input;
    course_.source = side_of(problem_, physical_, box(), element_, load.raw);
    arrive({});
    operate(load, course_.source.layout);
    travel(false);
    if (problem_.middle) {
      const CheckedOperations middle = checked(problem_.middle->operations, Position::middle);
      operate(middle, middle_layout(problem_, journey_.itinerary, route_.rank));
      turned_ = true;
      const Phase& far = phases_[phase_];
      course_.visits.back().turns_in_place =
          far.axes.size() == 1 && middle.batch == problem_.options.batch;
      direction_ = opposite(direction_);
      travel(true);
    }
    const CheckedOperations store = checked(operations().store, Position::store);
    course_.target = side_of(problem_, physical_, box_after(store), store.output, store.raw);
    operate(store, course_.target.layout);
    return std::move(course_);
  }

 private:
  const Operations& operations() const {
    return direction_ == Direction::forward ? problem_.options.forward : problem_.options.backward;
  }
  const Distribution& distribution() const { return phases_[phase_].distribution; }
  Box box() const { return distribution().box(route_.rank, extents_); }

  CheckedOperations checked(const std::vector<Operation>& list, Position position) const {
    return check_operations(problem_, list, {position, physical_, extents_[0], route_.device});
  }

  Box box_after(const CheckedOperations& operations) const {
    Box result = box();
    if (distribution().whole()[0]) {
      result.upper[0] = operations.batch;
    } else {
      result.lower[0] /= extents_[0] / operations.batch;
      result.upper[0] /= extents_[0] / operations.batch;
    }
    return result;
  }

  void begin_leg() {
    const Stage stage{.precision = real_type(problem_.type), .box = box(), .element = element_};
    course_.legs.push_back({stage, static_cast<int>(course_.visits.size()) - 1});
  }

  void arrive(Neighbours neighbours) {
    Visit visit{.arrival = std::move(neighbours)};
    AxisSet busy = set_of(phases_[phase_].axes);
    if (problem_.line_axis() >= 0) busy.set(problem_.line_axis());
    if (problem_.batch_unit() > 1 || problem_.middle) busy.set(0);
    // The slowest axis that is long enough keeps the rows of every chunk whole.
    const Indices typical =
        distribution().given ? extents_ : distribution().box(0, extents_).extents();
    Index longest = 1;
    for (int axis = 0; axis < extents_.size() && longest < route_.chunks; ++axis) {
      if (busy[axis] || typical[axis] <= longest) continue;
      visit.chunk_axis = axis;
      longest = typical[axis];
    }
    course_.visits.push_back(std::move(visit));
    begin_leg();
  }

  void operate(const CheckedOperations& operations, const Layout& layout) {
    if (operations.operations.empty()) return;
    // They see the axis in its natural order, not folded.
    if (course_.legs.back().fold) begin_leg();
    course_.legs.back().stage.steps.push_back(
        {elementwise_of(operations, layout, box(), problem_.options.origin), box_after(operations),
         operations.output});
    extents_[0] = operations.batch;
    element_ = operations.output;
  }

  Neighbours neighbours_towards(int next) const {
    const std::optional<Neighbours>& known = journey_.neighbours[std::min(phase_, next)];
    const Distribution& there = phases_[next].distribution;
    if (!known) {
      return {there.meeting(box(), extents_),
              distribution().meeting(there.box(route_.rank, extents_), extents_)};
    }
    Neighbours result = next > phase_ ? *known : Neighbours{known->sources, known->targets};
    if (extents_[0] == problem_.options.batch) return result;
    for (auto* list : {&result.targets, &result.sources}) {
      for (Neighbour& neighbour : *list) neighbour.box.upper[0] = extents_[0];
    }
    return result;
  }

  /// Through the remaining phases of this direction. When `returning`, the first transforms join
  /// the stage that holds the middle.
  void travel(bool returning) {
    if (journey_.long_axis) return cross_long_axis(*journey_.long_axis);
    const int step = direction_ == Direction::forward ? 1 : -1;
    const int last = step > 0 ? static_cast<int>(phases_.size()) - 1 : 0;
    Transform* latest = nullptr;
    for (;; returning = false) {
      const std::vector<Indices> groups = returning ? turning_groups_ : grouped(phase_ == last);
      turning_groups_.assign(groups.rbegin(), groups.rend());
      for (Indices& group : turning_groups_) std::reverse(group.begin(), group.end());
      for (const Indices& group : groups) {
        if (&group != &groups.front()) begin_leg();
        for (const Index axis : group) latest = &transform(static_cast<int>(axis));
      }
      if (phase_ == last) break;
      Neighbours neighbours = neighbours_towards(phase_ + step);
      phase_ += step;
      arrive(std::move(neighbours));
    }
    if (latest != nullptr) latest->scale = scale_of(problem_, direction_);
    physical_ = direction_ == Direction::backward;
  }

  void cross_long_axis(const LongAxis& axis) {
    if (course_.legs.back().stage.steps.empty()) course_.legs.pop_back();
    plot_long_axis(problem_, axis, direction_, extents_[0], route_, course_);
    phase_ = physical_ ? static_cast<int>(phases_.size()) - 1 : 0;
    physical_ = !physical_;
    extents_[1] = physical_ ? problem_.axes[1].samples : problem_.axes[1].spectral_extent();
    element_ = physical_ ? problem_.type : problem_.spectral_type();
  }

  Transform& transform(int axis) {
    const Axis& along = problem_.axes[axis];
    const bool forward = direction_ == Direction::forward;
    extents_[axis] = forward ? along.spectral_extent() : along.samples;
    if (along.kind == Kind::rfft) element_ = forward ? problem_.spectral_type() : problem_.type;
    Visit& visit = course_.visits.back();
    if (visit.first_axis < 0) visit.first_axis = axis;
    visit.last_axis = axis;
    std::vector<Step>& steps = course_.legs.back().stage.steps;
    steps.push_back({transform_of(problem_, axis, direction_), box(), element_});
    return std::get<Transform>(steps.back().work);
  }

  /// Whether the engine takes the axes from `first` up to `last` of this phase as one stage.
  bool fits(int first, int last, bool turns) const {
    const Indices& axes = phases_[phase_].axes;
    const bool forward = direction_ == Direction::forward;
    std::vector<Transform> transforms;
    for (int place = first; place < last; ++place) {
      const auto axis = static_cast<int>(axes[forward ? place : first + last - 1 - place]);
      transforms.push_back(transform_of(problem_, axis, direction_));
    }
    for (int place = last - first - 1; turns && place >= 0; --place) {
      transforms.push_back(transform_of(problem_, transforms[place].axis, opposite(direction_)));
    }
    Indices extents = extents_;
    Element element = element_;
    for (int place = forward ? 0 : last; place < (forward ? first : axes.size()); ++place) {
      const Axis& along = problem_.axes[axes[place]];
      extents[axes[place]] = forward ? along.spectral_extent() : along.samples;
      if (along.kind == Kind::rfft) element = forward ? problem_.spectral_type() : problem_.type;
    }
    const Box here = distribution().box(route_.rank, extents);
    const bool plain = phases_.size() == 1 && last - first == axes.size() && !problem_.middle &&
                       operations().load.empty() && operations().store.empty() &&
                       !problem_.options.input.separate && !problem_.options.output.separate;
    return !here.empty() && route_.accepts(transforms, here, element, plain);
  }

  /// This phase's axes as stages. They are cut in forward order in both directions, which keeps
  /// the contiguous axes together.
  std::vector<Indices> grouped(bool far) const {
    const Indices& axes = phases_[phase_].axes;
    const bool forward = direction_ == Direction::forward;
    const bool turns = far && problem_.middle && !turned_;
    std::vector<Indices> groups;
    for (int first = 0; first < axes.size();) {
      int last = axes.size();
      while (last > first + 1 &&
             !fits(first, last, turns && (forward ? last == axes.size() : first == 0))) {
        --last;
      }
      groups.emplace_back(axes.begin() + first, axes.begin() + last);
      if (!forward) std::reverse(groups.back().begin(), groups.back().end());
      first = last;
    }
    if (!forward) std::reverse(groups.begin(), groups.end());
    return groups;
  }

  const Problem& problem_;
  const Journey& journey_;
  const std::vector<Phase>& phases_;
  const Route& route_;
  Direction direction_;
  bool physical_;
  Indices extents_;
  Element element_;
  int phase_;
  bool turned_ = false;
  /// The groups of the latest phase, mirrored for the way back.
  std::vector<Indices> turning_groups_;
  Course course_;
};

}  // namespace

Course plot_course(const Problem& problem, const Journey& journey, Direction direction,
                   const Route& route) {
  return Plotter(problem, journey, direction, route).plot();
}

}  // namespace weft::detail
