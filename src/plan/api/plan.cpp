#include "weft/plan.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "plan/schedulers/transform_scheduler.hpp"
#include "weft/convolution.hpp"

namespace weft::inline WEFT_ABI {
namespace {

constexpr int forward_program = 0;
constexpr int backward_program = 1;

/// The periods that mode `index` has in the domain.
double periods_of(const detail::Axis& axis, Index index) {
  const auto mode = static_cast<double>(index);
  switch (axis.kind) {
    case Kind::none:
    case Kind::rfft:
    case Kind::hc2r:
      return mode;
    case Kind::r2hc:
      return static_cast<double>(std::min(index, axis.length - index));
    case Kind::fft:
    case Kind::dht:
      return 2 * index < axis.modes ? mode : mode - static_cast<double>(axis.modes);
    case Kind::dct1:
    case Kind::dct2:
      return mode / 2;
    case Kind::dst1:
    case Kind::dst2:
      return (mode + 1) / 2;
    default:
      return (mode + 0.5) / 2;
  }
}

double weight_of(const detail::Axis& axis, Index index) {
  return axis.kind == Kind::rfft && index != 0 && 2 * index != axis.length ? 2 : 1;
}

std::vector<double> along_output(const detail::Job& job, int axis,
                                 double (*value_of)(const detail::Axis&, Index)) {
  const detail::Problem& problem = transform_scheduler(job).problem();
  if (axis < 0 || axis + 1 >= problem.dimensions()) detail::refuse("the plan has no axis ", axis);
  const Box& box = job.output().layout.box;
  std::vector<double> values;
  for (Index index = box.lower[axis]; index < box.upper[axis]; ++index) {
    values.push_back(value_of(problem.axes[axis + 1], index - problem.options.origin[axis]));
  }
  return values;
}

}  // namespace

Plan::Plan(MPI_Comm comm, const Indices& shape, ElementType type, const Options& options)
    : PlanBase(detail::make_transform_job(comm, shape, type, {}, options)) {}

Plan::Plan(MPI_Comm comm, const Indices& shape, ElementType type, ElementType spectral,
           const Options& options)
    : PlanBase(detail::make_transform_job(comm, shape, type, spectral, options)) {}

void Plan::forward(const Buffer& input, const Buffer& output, const Call& call) {
  job().execute(forward_program, input, output, call);
}

void Plan::backward(const Buffer& output, const Buffer& input, const Call& call) {
  job().execute(backward_program, output, input, call);
}

void Plan::forward_in_place(const Buffer& data, const Call& call) { forward(data, data, call); }

void Plan::backward_in_place(const Buffer& data, const Call& call) { backward(data, data, call); }

const std::vector<Kind>& Plan::kinds() const {
  return transform_scheduler(job()).problem().options.kinds;
}

std::vector<double> Plan::wavenumbers(int axis) const {
  return along_output(job(), axis, periods_of);
}

std::vector<double> Plan::weights(int axis) const { return along_output(job(), axis, weight_of); }

Convolution::Convolution(MPI_Comm comm, const Indices& shape, ElementType type, Domain domain,
                         const std::vector<Operation>& operations, const Options& options)
    : PlanBase(detail::make_transform_job(comm, shape, type, {}, options, &operations, domain)) {}

void Convolution::execute(const Buffer& input, const Buffer& output, const Call& call) {
  job().execute(0, input, output, call);
}

const Layout& Convolution::middle_layout() const {
  return transform_scheduler(job()).middle_layout();
}

}  // namespace weft::inline WEFT_ABI
