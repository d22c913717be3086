#include "schedule/long_legs.hpp"

#include <cmath>

#include "geometry/arithmetic.hpp"
#include "schedule/factor_step.hpp"
#include "schedule/line_factors.hpp"

namespace weft::detail {
namespace {

/// One of the caller's arrays, and the stage next to it.
struct LongEnd {
  Fold fold;
  /// Of all that the stages hold of the line, and this rank's part.
  Indices extents;
  Box box;
  /// What this rank holds of the array.
  std::vector<Box> parts;
  /// Who holds what of the stage's box.
  std::vector<Neighbour> holders;
};

/// Whether the line differs from what the FFT takes or gives at its first `positions`.
bool needs_factor(const LineEnd& line, const Factor& factor, Index positions) {
  return !is_complex(line.type) || factor.rotates() || line.limit - line.first < positions ||
         (line.edges[0] >= 0 && line.edge_weight != 1);
}

class LongPlotter {
 public:
  LongPlotter(const Problem& problem, const LongAxis& axis, Direction direction, Index batch,
              const Route& route, Course& course)
      : axis_(axis),
        course_(course),
        rank_(route.rank),
        batch_(batch),
        sum_(line_sum(problem, direction)),
        complex_(complex_type(problem.type)),
        splits_complex_(is_complex(problem.type) && !is_complex(sum_.in.type)),
        extents_{splits_complex_ ? 2 * batch : batch, axis.rows, axis.columns},
        shared_{among_workers(problem, 2, route.ranks), among_workers(problem, 1, route.ranks)} {}

  void plot(const std::vector<Box>& from, const std::vector<Box>& to) {
    // Only a forward FFT skips the zeros of its input, and only a backward one the unused results.
    const Direction first =
        axis_.chirps || sum_.sign < 0 ? Direction::forward : Direction::backward;
    const Direction last = axis_.chirps ? Direction::backward : first;
    const int last_axis = axis_.chirps ? 1 : 2;
    const LongEnd in = end_of(sum_.in, from, 1, first == Direction::forward);
    const LongEnd out = end_of(sum_.out, to, last_axis, last == Direction::backward);
    const EndFactors factors = end_factors(sum_, axis_.chirps);

    course_.visits.back().chunk_axis = -1;
    copy(in, sum_.in.type);
    // A copy may hold parts of any row, and meets nearly every rank anyway.
    arrive(1, {everyone(1), in.holders}, in.box, sum_.in.type);
    if (needs_factor(sum_.in, factors.in, in.extents[1] * in.extents[2])) {
      add(factor_step(factors.in, {in.fold.rows, sum_.in.type, complex_}, in.box));
    }
    transform(1, first, in.extents, true);
    turn_to(2);
    double scale = sum_.scale;
    if (axis_.chirps) {
      const Index length = axis_.rows * axis_.columns;
      course_.visits.back().turns_in_place = true;
      transform(2, first, extents_, false);
      add(factor_step(chirp_factor(sum_, length), {rows_along(2), complex_, complex_}, box(2)));
      transform(2, last, extents_, true);
      turn_to(1);
      scale =
          static_cast<double>(scale * std::sqrt(static_cast<long double>(sum_.period)) / length);
    }
    transform(last_axis, last, out.extents, false).scale = scale;
    if (needs_factor(sum_.out, factors.out, sum_.out.count)) {
      add(factor_step(factors.out, {out.fold.rows, complex_, sum_.out.type}, out.box));
    }
    course_.visits.push_back({.arrival = {out.holders, everyone(last_axis)},
                              .order = {0, last_axis, out.fold.rows.fast_axis}});
    copy(out, sum_.out.type);
  }

 private:
  /// The distribution in which `axis` is whole, and the line as the stages there see it.
  const Distribution& with_whole(int axis) const { return shared_[axis - 1]; }
  Box box(int axis) const { return with_whole(axis).box(rank_, extents_); }
  Rows rows_along(int axis) const { return {extents_[3 - axis], 3 - axis}; }
  std::vector<Neighbour> everyone(int axis) const {
    return with_whole(axis).meeting(Box::of_shape(extents_), extents_);
  }

  /// Where the array is shorter than the line, each rank stands in as the holder of the rest of its
  /// own stage. That memory is never copied from or to the array.
  LongEnd end_of(const LineEnd& line, const std::vector<Box>& boxes, int axis, bool prunes) const {
    LongEnd end{{rows_along(axis), line.stretches, splits_complex_}, extents_};
    const Index row = end.fold.rows.length;
    if (prunes) end.extents[axis] = ceil_div(line.count, row);
    end.box = with_whole(axis).box(rank_, end.extents);
    for (int holder = 0; holder < std::ssize(boxes); ++holder) {
      Box held = boxes[holder];
      held.upper[0] = batch_;
      for (const Box& part : folded(held, end.fold)) {
        if (holder == rank_) end.parts.push_back(part);
        if (!intersect(part, end.box).empty()) end.holders.push_back({holder, part});
      }
    }
    const Index positions = end.extents[axis] * row;
    const Fold straight{end.fold.rows, {{0, positions, 0, 1}}};
    for (const Box& part : folded({{0, line.count}, {extents_[0], positions}}, straight)) {
      const Box rest = intersect(part, end.box);
      if (rest.empty()) continue;
      end.parts.push_back(rest);
      end.holders.push_back({rank_, rest});
    }
    return end;
  }

  Leg& begin_leg(const Box& box, ElementType type) {
    const Stage stage{.precision = real_type(complex_), .box = box, .element = type};
    return course_.legs.emplace_back(Leg{stage, static_cast<int>(course_.visits.size()) - 1});
  }

  void copy(const LongEnd& end, ElementType type) {
    Leg& leg = begin_leg(Box::of_shape(extents_), type);
    leg.fold = end.fold;
    leg.parts = end.parts;
  }

  void arrive(int axis, Neighbours neighbours, const Box& box, ElementType type) {
    course_.visits.push_back({axis, axis, 3 - axis, std::move(neighbours)});
    begin_leg(box, type);
  }

  void turn_to(int axis) {
    const int other = 3 - axis;
    arrive(axis,
           {with_whole(axis).meeting(box(other), extents_),
            with_whole(other).meeting(box(axis), extents_)},
           box(axis), complex_);
  }

  void add(Step step) { course_.legs.back().stage.steps.push_back(std::move(step)); }

  /// `physical` are the extents before a forward FFT, or after a backward one.
  Transform& transform(int axis, Direction direction, const Indices& physical, bool twiddles) {
    Transform transform{axis, Kind::fft, direction, extents_[axis], physical[axis], extents_[axis]};
    if (twiddles) {
      transform.twiddle_axis = 3 - axis;
      transform.twiddle_length = axis_.rows * axis_.columns;
    }
    const Indices& result = direction == Direction::forward ? extents_ : physical;
    add({transform, with_whole(axis).box(rank_, result), complex_});
    return std::get<Transform>(course_.legs.back().stage.steps.back().work);
  }

  const LongAxis& axis_;
  Course& course_;
  int rank_;
  Index batch_;
  LineSum sum_;
  ElementType complex_;
  bool splits_complex_;
  Indices extents_;
  std::array<Distribution, 2> shared_;
};

}  // namespace

void plot_long_axis(const Problem& problem, const LongAxis& axis, Direction direction, Index batch,
                    const Route& route, Course& course) {
  const bool forward = direction == Direction::forward;
  LongPlotter(problem, axis, direction, batch, route, course)
      .plot(forward ? axis.input_boxes : axis.output_boxes,
            forward ? axis.output_boxes : axis.input_boxes);
}

}  // namespace weft::detail
