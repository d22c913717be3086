#include "commands/bench_jobs.hpp"

#include <algorithm>

#include "problem.hpp"
#include "refusal.hpp"
#include "weft/convolution.hpp"
#include "weft/plan.hpp"
#include "weft/redistribution.hpp"

namespace weft::command {
namespace {

Separable ramps(const Indices& shape) {
  return [=](int axis, Index j) { return Exact(ramp(j, shape[axis])); };
}

/// The factors that move a signal of length n on by one point, for its first `modes` modes.
MultiplyAxis delay(int axis, Index n, Index modes) {
  MultiplyAxis operation{.axis = axis};
  for (Index k = 0; k < modes; ++k) operation.factors.emplace_back(half_turns(-2 * k, n));
  return operation;
}

PlannedJob plan_transform(MPI_Comm comm, const Indices& shape, ElementType type,
                          const Options& options) {
  const auto plan = std::make_shared<Plan>(comm, shape, type, options);
  return {plan, [=](const void* input, void* output) { plan->forward(input, output); },
          ramps(shape),
          [=](int axis, Index k) { return ramp_spectrum(plan->kinds()[axis], k, shape[axis]); }};
}

/// Delays the field along its first Fourier axis, or doubles it if it has none.
PlannedJob plan_convolution(MPI_Comm comm, const Indices& shape, ElementType type,
                            Options options) {
  const auto fourier = std::ranges::find_if(
      options.kinds, [](Kind kind) { return kind == Kind::fft || kind == Kind::rfft; });
  const int moved = static_cast<int>(fourier - options.kinds.begin());
  const bool delays = moved < shape.size();
  const std::vector<Operation> operations{
      delays ? Operation(delay(moved, shape[moved], spectral_shape(shape, options.kinds)[moved]))
             : Scale{2}};
  options.norm = Norm::backward;
  const auto plan =
      std::make_shared<Convolution>(comm, shape, type, Domain::spectral, operations, options);
  return {
      plan, [=](const void* input, void* output) { plan->execute(input, output); }, ramps(shape),
      [=](int axis, Index j) {
        const Index n = shape[axis];
        return Exact(ramp(axis == moved ? (j + n - 1) % n : j, n) * (axis == 0 && !delays ? 2 : 1));
      }};
}

/// A transpose: from whole lines along the last axis to whole lines along the first.
PlannedJob plan_redistribution(const World& world, const Indices& shape, ElementType type,
                               const Options& options) {
  if (shape.size() < 2) refuse("the redistribute job needs a shape of two axes or more");
  const Indices grid = options.grid.empty() ? Indices{world.size()} : options.grid;
  const auto plan = std::make_shared<Redistribution>(
      world.comm(), Box::of_shape(shape), type, pencil(shape, grid, shape.size() - 1, world.rank()),
      pencil(shape, grid, 0, world.rank()),
      ExchangeOptions{.batch = options.batch,
                      .device = options.device,
                      .require_device = options.require_device,
                      .threads = options.threads,
                      .transport = options.transport,
                      .tuning = options.tuning,
                      .workspace_limit = options.workspace_limit});
  return {plan, [=](const void* input, void* output) { plan->forward(input, output); },
          ramps(shape), ramps(shape)};
}

/// Rows of int8 samples, divided by 127, transformed, filtered and stored transposed.
PlannedJob plan_signal(MPI_Comm comm, const Indices& shape, ElementType type, Options options) {
  constexpr Index full_scale = 127;
  const Index length = shape[1];
  options.batch = 1;
  options.kinds = {Kind::none, Kind::rfft};
  options.forward = {.load = {Convert{ElementType::int8}, Scale{1.0 / full_scale}},
                     .store = {delay(1, length, length / 2 + 1)}};
  options.output.order = {1, 0};
  const auto plan = std::make_shared<Plan>(comm, shape, type, options);
  const Index width = length / 3 + 1;
  const auto height = [](Index row) { return static_cast<long double>(full_scale - row % 255); };
  return {plan, [=](const void* input, void* output) { plan->forward(input, output); },
          [=](int axis, Index j) {
            return Exact(axis == 0 ? height(j) : j < width ? 1 : 0);
          },
          [=](int axis, Index k) {
            return axis == 0 ? Exact(height(k) / full_scale)
                             : pulse_spectrum(width, k, length) * half_turns(-2 * k, length);
          }};
}

/// Rows by samples. A shape of one axis, or none, takes its rows from --batch.
Indices signal_shape(const Arguments& arguments) {
  const Indices& given = arguments.shape;
  const Index batch = arguments.options.batch;
  if (given.size() > 2) refuse("the signal job takes --shape ROWSxSAMPLES, such as 1000x1024");
  if (given.size() == 2) return {Indices{given[0], batch}.product(), given[1]};
  return {arguments.batch_given ? batch : 1000, given.empty() ? 1024 : given[0]};
}

}  // namespace

BenchJob make_job(const World& world, const Arguments& arguments) {
  const bool signal = arguments.job == Job::signal;
  const Indices shape = signal ? signal_shape(arguments) : arguments.shape;
  if (shape.empty()) refuse("bench needs --shape, such as 256x256x256");
  const std::string kind = arguments.kind.value_or(signal ? "r2c" : "c2c");
  Options options = arguments.options;
  options.kinds = parse_kinds(kind, shape.size());
  if (signal && halved_axis(options.kinds) != 1) refuse("the signal job is always --kind r2c");
  const ElementType type = physical_type(options.kinds, arguments.single.value_or(signal), false);
  return {shape, kind, type, signal ? 1 : options.batch, [=, &world, job = arguments.job] {
            MPI_Comm comm = world.comm();
            if (job == Job::signal) return plan_signal(comm, shape, type, options);
            if (job == Job::convolve) return plan_convolution(comm, shape, type, options);
            if (job == Job::redistribute) return plan_redistribution(world, shape, type, options);
            return plan_transform(comm, shape, type, options);
          }};
}

}  // namespace weft::command
