#include <algorithm>
#include <optional>

#include "host_plan.hpp"
#include "serial/route.hpp"

namespace weft::fftw {
namespace {

class DirectRoute final : public Route {
 public:
  explicit DirectRoute(HostPlan plan) : plan_(std::move(plan)) {}
  void run(const Arrays& arrays) override { plan_.run(arrays.in.start(), arrays.out.start()); }

 private:
  HostPlan plan_;
};

/// The strides of one side in elements, if Weft takes them: they must be positive and whole, and on
/// a side that is written each must step over all that the smaller ones reach.
std::optional<Indices> strides_of(const std::vector<Axis>& axes, Index Axis::*member, bool complex,
                                  bool written) {
  const Index width = complex ? 2 : 1;
  Indices strides;
  std::vector<std::pair<Index, Index>> steps;
  for (const Axis& axis : axes) {
    const Index extent = SerialProblem::extent(axis, complex);
    const Index stride = extent > 1 ? axis.*member : width;
    if (stride <= 0 || stride % width != 0) return std::nullopt;
    strides.push_back(stride / width);
    if (extent > 1) steps.emplace_back(stride, extent);
  }
  std::sort(steps.begin(), steps.end());
  Index reach = 0;
  for (const auto& [stride, extent] : steps) {
    if (written && stride <= reach) return std::nullopt;
    reach += stride * (extent - 1);
  }
  return strides;
}

}  // namespace

std::unique_ptr<Route> make_direct_route(const SerialProblem& problem, bool in_place,
                                         bool swapped) {
  const Request& request = problem.request;
  const std::vector<Axis>& axes = problem.axes;
  const bool batched = axes.size() > 1 && axes.front().kind == Kind::none;
  if (std::ssize(axes) > max_dimensions + (batched ? 1 : 0)) return nullptr;
  const auto in = strides_of(axes, &Axis::in_stride, request.reads_complex(), in_place);
  const auto out = strides_of(axes, &Axis::out_stride, request.writes_complex(), true);
  if (!in || !out) return nullptr;

  const auto placement = [&](const Indices& strides) {
    return Placement{.strides = Indices(strides.begin() + (batched ? 1 : 0), strides.end()),
                     .batch_stride = batched ? strides[0] : 0};
  };
  Options options{.batch = batched ? axes.front().n : 1,
                  .in_place = in_place,
                  .input = placement(*in),
                  .output = placement(*out),
                  .threads = problem.threads,
                  .overwrite_source = request.may_destroy_input()};
  Indices shape;
  for (auto axis = axes.begin() + (batched ? 1 : 0); axis != axes.end(); ++axis) {
    shape.push_back(axis->n);
    options.kinds.push_back(axis->kind);
  }
  const Direction direction =
      swapped || request.family == Family::c2r ? Direction::backward : Direction::forward;
  options.direction = direction;
  return std::make_unique<DirectRoute>(
      HostPlan(MPI_COMM_SELF, shape, request.physical_type(), direction, std::move(options)));
}

}  // namespace weft::fftw
