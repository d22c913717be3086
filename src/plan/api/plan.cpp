#include "weft/plan.hpp"

#include "base/fail.hpp"
#include "plan/schedulers/transform_scheduler.hpp"
#include "schedule/problem/wavenumbers.hpp"
#include "weft/convolution.hpp"

namespace weft::inline WEFT_ABI {
namespace {

constexpr int forward_program = 0;
constexpr int backward_program = 1;

std::vector<double> along(const detail::Job& job, const Box& box, int axis,
                          double (*value_of)(const detail::Axis&, Index)) {
  const detail::Problem& problem = transform_scheduler(job).problem();
  if (axis < 0 || axis + 1 >= problem.dimensions()) detail::refuse("the plan has no axis ", axis);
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

void Plan::start(Direction direction, const Buffer& source, const Buffer& destination,
                 const Call& call) {
  const int program = direction == Direction::forward ? forward_program : backward_program;
  job().start(program, source, destination, call);
}

const std::vector<Kind>& Plan::kinds() const {
  return transform_scheduler(job()).problem().options.kinds;
}

std::vector<double> Plan::wavenumbers(int axis) const {
  return along(job(), output_box(), axis, detail::periods_of);
}

std::vector<double> Plan::weights(int axis) const {
  return along(job(), output_box(), axis, detail::weight_of);
}

Convolution::Convolution(MPI_Comm comm, const Indices& shape, ElementType type, Domain domain,
                         const std::vector<Operation>& operations, const Options& options)
    : PlanBase(detail::make_transform_job(comm, shape, type, {}, options, &operations, domain)) {}

void Convolution::execute(const Buffer& input, const Buffer& output, const Call& call) {
  job().execute(0, input, output, call);
}

void Convolution::start(const Buffer& input, const Buffer& output, const Call& call) {
  job().start(0, input, output, call);
}

const Layout& Convolution::middle_layout() const {
  return transform_scheduler(job()).middle_layout();
}

const Layout& Convolution::spectral_layout() const {
  return transform_scheduler(job()).problem().mirrored() ? input_layout() : middle_layout();
}

std::vector<double> Convolution::wavenumbers(int axis) const {
  return along(job(), spectral_layout().box, axis, detail::periods_of);
}

std::vector<double> Convolution::weights(int axis) const {
  return along(job(), spectral_layout().box, axis, detail::weight_of);
}

}  // namespace weft::inline WEFT_ABI
