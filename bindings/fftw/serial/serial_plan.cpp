#include "serial/serial_plan.hpp"

#include <algorithm>
#include <array>
#include <mutex>

#include "planner.hpp"
#include "serial/route.hpp"

namespace weft::fftw {
namespace {

/// The same transform with the slowest axis first, without those that do nothing, and with
/// neighbouring loops joined where their strides allow it.
std::vector<Axis> simplified(std::vector<Axis> axes, const Request& request) {
  std::erase_if(axes, [](const Axis& axis) {
    return axis.n == 1 && (axis.kind == Kind::none || axis.kind == Kind::fft);
  });
  const auto pace = [&](const Axis& axis) {
    const Index stride = request.family == Family::c2r ? axis.out_stride : axis.in_stride;
    return axis.n == 1 ? 0 : std::abs(static_cast<double>(stride));
  };
  std::stable_sort(axes.begin(), axes.end(),
                   [&](const Axis& a, const Axis& b) { return pace(a) > pace(b); });
  std::vector<Axis> joined;
  for (const Axis& axis : axes) {
    const Axis outer{0, product(axis.n, axis.in_stride), product(axis.n, axis.out_stride)};
    const bool joins =
        !joined.empty() && axis.kind == Kind::none && joined.back().kind == Kind::none &&
        joined.back().in_stride == outer.in_stride && joined.back().out_stride == outer.out_stride;
    if (!joins) joined.emplace_back();
    joined.back() = {product(joined.back().n, axis.n), axis.in_stride, axis.out_stride, axis.kind};
  }
  // A real transform of rank 0 still converts its elements.
  const auto halved = [](const Axis& axis) { return axis.kind == Kind::rfft; };
  const bool converts = request.reads_complex() != request.writes_complex();
  if (converts && std::none_of(joined.begin(), joined.end(), halved))
    joined.push_back({.kind = Kind::rfft});
  if (joined.empty()) joined.emplace_back();
  return joined;
}

/// What a call's arrays allow.
enum Form { apart, in_place, swapped_apart, swapped_in_place, buffered, form_count };

class SerialPlan final : public Plan {
 public:
  SerialPlan(const Request& request, std::vector<Axis> axes, const Arrays& arrays, int threads)
      : Plan(request, arrays) {
    for (const Axis& axis : axes) check_length(axis.n, axis.kind);
    empty_ = std::any_of(axes.begin(), axes.end(), [](const Axis& axis) { return axis.n == 0; });
    problem_ = {request, simplified(std::move(axes), request), threads};
    if (empty_) return;
    in_bytes_ = span(&Axis::in_stride, request.reads_complex());
    out_bytes_ = span(&Axis::out_stride, request.writes_complex());
  }

  /// Makes the route that the planned arrays take. They may be mere stand-ins, which only seem to
  /// overlap.
  void prepare() {
    if (empty_) return;
    const Form form = form_of(arrays());
    idle_[form].push_back(make_route(form));
  }

  void run(const Arrays& arrays) override {
    if (empty_) return;
    if (arrays.in.start() == nullptr || arrays.out.start() == nullptr) refuse("an array is null");
    const Form form = overlap(arrays) ? buffered : form_of(arrays);
    std::unique_ptr<Route> route = take_idle(form);
    if (!route) route = make_route(form);
    route->run(arrays);
    const std::lock_guard lock(mutex_);
    idle_[form].push_back(std::move(route));
  }

  std::string describe() const override {
    std::string text = fftw::describe(request()) +
                       (arrays().in.start() == arrays().out.start() ? ", in place" : "") +
                       ", threads " + std::to_string(problem_.threads) + ", axes";
    for (const Axis& axis : problem_.axes) {
      text += std::string(" ") + (axis.kind == Kind::none ? "loop" : name_of(axis.kind)) + ":" +
              to_string(Indices{axis.n, axis.in_stride, axis.out_stride}, ":");
    }
    return text;
  }

  double operations() const override {
    double points = 1;
    double each = 0;
    for (const Axis& axis : problem_.axes) {
      points *= static_cast<double>(axis.n);
      each += operations_per_point(request(), axis.n, axis.kind);
    }
    return points * each;
  }

 private:
  Index span(Index Axis::*stride, bool complex) const {
    Index reals = complex ? 2 : 1;
    for (const Axis& axis : problem_.axes) {
      const Index reach = product(SerialProblem::extent(axis, complex) - 1, axis.*stride);
      reals = sum(reals, product(reach, reach < 0 ? -1 : 1));
    }
    return product(reals, request().real_bytes());
  }

  /// Of two different arrays. It holds for positive strides, and others are buffered anyway.
  bool overlap(const Arrays& arrays) const {
    const auto distance =
        reinterpret_cast<Index>(arrays.out.start()) - reinterpret_cast<Index>(arrays.in.start());
    return distance != 0 && distance < in_bytes_ && -distance < out_bytes_;
  }

  Form form_of(const Arrays& arrays) const {
    const auto pairs = [&](Index distance) {
      const auto has = [&](const Arrays::Parts& parts) {
        return static_cast<Index>(parts.imaginary - parts.real) == distance;
      };
      return (!request().reads_complex() || has(arrays.in)) &&
             (!request().writes_complex() || has(arrays.out));
    };
    const bool same = arrays.in.start() == arrays.out.start();
    if (pairs(request().real_bytes())) return same ? in_place : apart;
    if (request().family != Family::complex || !pairs(-request().real_bytes())) return buffered;
    return same ? swapped_in_place : swapped_apart;
  }

  std::unique_ptr<Route> make_route(Form form) const {
    std::unique_ptr<Route> route;
    if (form != buffered) {
      route = make_direct_route(problem_, form == in_place || form == swapped_in_place,
                                form == swapped_apart || form == swapped_in_place);
    }
    return route ? std::move(route) : make_buffered_route(problem_);
  }

  std::unique_ptr<Route> take_idle(Form form) {
    const std::lock_guard lock(mutex_);
    if (idle_[form].empty()) return nullptr;
    std::unique_ptr<Route> route = std::move(idle_[form].back());
    idle_[form].pop_back();
    return route;
  }

  SerialProblem problem_;
  bool empty_ = false;
  Index in_bytes_ = 0;
  Index out_bytes_ = 0;
  std::mutex mutex_;
  /// A thread that finds none makes another.
  std::array<std::vector<std::unique_ptr<Route>>, form_count> idle_;
};

}  // namespace

std::unique_ptr<Plan> make_serial_plan(const Request& request, std::vector<Axis> axes,
                                       const Arrays& arrays, int threads) {
  auto plan = std::make_unique<SerialPlan>(request, std::move(axes), arrays, threads);
  plan->prepare();
  return plan;
}

std::unique_ptr<Plan> plan_serial(const Request& request, std::vector<Axis> axes,
                                  const Arrays& arrays) {
  Planner& planner = planner_of(request.precision);
  auto plan = std::make_unique<SerialPlan>(request, std::move(axes), arrays, planner.threads);
  const std::string problem = plan->describe();
  if (!recall(request, problem)) require_planning(request);
  plan->prepare();
  planner.wisdom.add(problem, {rigour_of(request.flags)});
  log_plan(*plan);
  return plan;
}

}  // namespace weft::fftw
