#include "mpi/work.hpp"

#include <fftw3-mpi.h>

#include "host_plan.hpp"
#include "mpi/together.hpp"
#include "serial/serial_plan.hpp"
#include "weft/memory.hpp"
#include "weft/redistribution.hpp"

namespace weft::fftw {
namespace {

template <class AnyOptions>
AnyOptions options_of(const Agreement& agreement) {
  AnyOptions options;
  options.in_place = agreement.in_place;
  options.threads = agreement.threads;
  options.workspace = agreement.workspace;
  options.transport = agreement.lesson.transport;
  options.pipeline_depth = agreement.lesson.pipeline_depth;
  if (!agreement.tune) return options;
  // Wisdom can hold the transport, but no kernel.
  options.tuning = {.effort = Effort::patient, .kernels = false};
  if (agreement.time_limit >= 0) options.tuning.time_limit = agreement.time_limit;
  return options;
}

Box box_of(const Side& side) {
  Box box = Box::of_shape(side.shape);
  box.lower[side.axis] = side.range.start;
  box.upper[side.axis] = side.range.start + side.range.count;
  return box;
}

class Transform final : public Work {
 public:
  Transform(const Group& group, const DistributedProblem& problem, const Sides& sides,
            const Agreement& agreement)
      : plan_(group.comm, shape_of(problem), problem.request.physical_type(),
              direction_of(problem.request), options(problem, sides, agreement)) {}

  void run(void* in, void* out) override { plan_.run(in, out); }
  const PlanBase& shared_plan() const override { return plan_.plan(); }

 private:
  static Direction direction_of(const Request& request) {
    const bool backward = request.family == Family::c2r || request.sign == FFTW_BACKWARD;
    return backward ? Direction::backward : Direction::forward;
  }

  /// As a last axis, tuples stay together in the workspace, which a batch does not. But only a
  /// problem of one axis can share a line among the ranks.
  static bool tuples_are_an_axis(const DistributedProblem& problem) {
    const auto rank = std::ssize(problem.shape);
    return problem.howmany > 1 && rank > 1 && rank < max_dimensions;
  }

  static Indices shape_of(const DistributedProblem& problem) {
    Indices shape = problem.shape;
    if (tuples_are_an_axis(problem)) shape.push_back(problem.howmany);
    return shape;
  }

  static Placement placement_of(const DistributedProblem& problem, const Side& side) {
    Box box = box_of(side);
    Indices strides;
    for (std::size_t axis = 0; axis < side.shape.size(); ++axis)
      strides.push_back(side.stride(axis));
    if (!tuples_are_an_axis(problem)) {
      return {.box = box, .strides = strides, .batch_stride = side.howmany > 1 ? 1 : 0};
    }
    box.lower.push_back(0);
    box.upper.push_back(side.howmany);
    strides.push_back(1);
    return {.box = box, .strides = strides};
  }

  static Options options(const DistributedProblem& problem, const Sides& sides,
                         const Agreement& agreement) {
    auto options = options_of<Options>(agreement);
    options.kinds = problem.kinds;
    if (tuples_are_an_axis(problem)) {
      options.kinds.push_back(Kind::none);
    } else {
      options.batch = problem.howmany;
    }
    options.input = placement_of(problem, sides.in);
    options.output = placement_of(problem, sides.out);
    options.overwrite_source = problem.request.may_destroy_input();
    // With both directions, the workspace also has room for the program's inverse plan. A real
    // inverse out of place needs less, since it may overwrite its input.
    const bool real = sides.in.complex != sides.out.complex;
    if (agreement.tune || (real && !agreement.in_place))
      options.direction = direction_of(problem.request);
    if (agreement.tune) options.engine = Engine::weft;
    return options;
  }

  HostPlan plan_;
};

class Transpose final : public Work {
 public:
  Transpose(const Group& group, const DistributedProblem& problem, const Sides& sides,
            const Agreement& agreement)
      : plan_(group.comm, Box::of_shape(problem.shape), tuple_of(problem),
              {.box = box_of(sides.in), .order = order(problem, FFTW_MPI_TRANSPOSED_IN, 0)},
              {.box = box_of(sides.out), .order = order(problem, FFTW_MPI_TRANSPOSED_OUT, 1)},
              options_of<ExchangeOptions>(agreement)) {
    require_host(plan_);
  }

  void run(void* in, void* out) override { plan_.forward(in, out); }
  const PlanBase& shared_plan() const override { return plan_; }

 private:
  static Element tuple_of(const DistributedProblem& problem) {
    const auto bytes = problem.howmany * problem.request.real_bytes();
    return {ElementType::opaque, static_cast<std::size_t>(bytes)};
  }

  static Indices order(const DistributedProblem& problem, unsigned flag, Index usual_slowest) {
    const Index slowest = (problem.request.flags & flag) != 0 ? 1 - usual_slowest : usual_slowest;
    return {slowest, 1 - slowest};
  }

  Redistribution plan_;
};

/// For more dimensions than one plan has. Each rank transforms the axes from 2 on by itself, on the
/// real side if there is one. The ranks together do the first two, of which those are the tuples.
class TransformInTwoSteps final : public Work {
 public:
  TransformInTwoSteps(const Group& group, const DistributedProblem& problem, const Sides& sides,
                      Agreement agreement)
      : local_last_(problem.request.family == Family::c2r) {
    const Side& spectrum = local_last_ ? sides.in : sides.out;
    DistributedProblem leading = problem;
    leading.shape.resize(2);
    leading.kinds.resize(2);
    for (std::size_t axis = 2; axis < problem.shape.size(); ++axis) {
      leading.howmany *= spectrum.shape[axis];
    }
    if (spectrum.complex) leading.request.family = Family::complex;
    if (local_last_) leading.request.sign = FFTW_BACKWARD;
    const Sides shared = sides_of(leading, group);
    together(group, [&] {
      const Side& between = local_last_ ? shared.out : shared.in;
      between_ = allocate(std::max<Index>(between.bytes(problem.request), 1));
      local_ = plan_trailing_axes(problem, sides, between, agreement.threads);
    });
    agreement.in_place = false;
    shared_ = std::make_unique<Transform>(group, leading, shared, agreement);
  }

  void run(void* in, void* out) override {
    void* between = between_.get();
    if (!local_last_) local_->run(interleaved(local_->request(), in, between));
    shared_->run(local_last_ ? in : between, local_last_ ? between : out);
    if (local_last_) local_->run(interleaved(local_->request(), between, out));
  }

  const PlanBase& shared_plan() const override { return shared_->shared_plan(); }

 private:
  std::unique_ptr<Plan> plan_trailing_axes(const DistributedProblem& problem, const Sides& sides,
                                           const Side& between, int threads) const {
    const auto axis_of = [&](Index n, Index in, Index out, Kind kind) {
      return Axis{n, sides.in.complex ? 2 * in : in, sides.out.complex ? 2 * out : out, kind};
    };
    std::vector<Axis> axes{axis_of(problem.howmany, 1, 1, Kind::none)};
    for (std::size_t axis = 2; axis < problem.shape.size(); ++axis) {
      axes.push_back(axis_of(problem.shape[axis], sides.in.stride(axis), sides.out.stride(axis),
                             problem.kinds[axis]));
    }
    axes.push_back(axis_of(between.stored[0] * between.stored[1],
                           sides.in.stride(1 - sides.in.axis), sides.out.stride(1 - sides.out.axis),
                           Kind::none));
    const Arrays apart = interleaved(problem.request, nullptr, between_.get());
    return make_serial_plan(problem.request, std::move(axes), apart, threads);
  }

  bool local_last_;
  std::shared_ptr<void> between_;
  std::unique_ptr<Plan> local_;
  std::unique_ptr<Work> shared_;
};

}  // namespace

std::unique_ptr<Work> make_work(const Group& group, const DistributedProblem& problem,
                                const Sides& sides, const Agreement& agreement) {
  if (problem.kinds.front() == Kind::none) {
    return std::make_unique<Transpose>(group, problem, sides, agreement);
  }
  if (std::ssize(problem.shape) > max_dimensions) {
    return std::make_unique<TransformInTwoSteps>(group, problem, sides, agreement);
  }
  return std::make_unique<Transform>(group, problem, sides, agreement);
}

}  // namespace weft::fftw
