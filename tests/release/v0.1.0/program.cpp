// A C++ program written against Weft 0.1.0, for four ranks. Never edit it: see ../README.md.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <numbers>

#include "weft/weft.hpp"

namespace {

using namespace weft;
using Complex = std::complex<double>;
using Field = std::function<Complex(const Indices&)>;

int rank = 0;
MPI_Comm world = MPI_COMM_NULL;
const Indices shape{4, 6, 5};
constexpr double points = 120;

void check(bool holds, int line) {
  if (holds) return;
  std::fprintf(stderr, "program.cpp:%d fails on rank %d\n", line, rank);
  MPI_Abort(world, 1);
}
#define CHECK(...) check(static_cast<bool>(__VA_ARGS__), __LINE__)

template <class Work>
bool throws(ErrorCode code, Work work) {
  try {
    work();
  } catch (const Error& error) {
    const std::runtime_error& base = error;
    return error.code() == code && *base.what() != 0;
  }
  return false;
}

/// Small integers without a symmetry, which every element type holds exactly.
double sample(const Indices& p) {
  return (7 * p[0] + 3 * p[1] * p[1] + 5 * p[2] * (p[0] + 1)) % 11;
}
Complex wave(const Indices& p) { return {sample(p), double((p[0] + 2 * p[1] + p[2]) % 5)}; }

/// What point j adds to mode k of a forward transform of length n.
Complex basis(Kind kind, double j, double k, double n) {
  constexpr double pi = std::numbers::pi;
  switch (kind) {
    case Kind::none:
      return j == k ? 1 : 0;
    case Kind::dct1:
      return (j == 0 || j == n - 1 ? 1 : 2) * std::cos(pi * j * k / (n - 1));
    case Kind::dct2:
      return 2 * std::cos(pi * (j + 0.5) * k / n);
    case Kind::dct3:
      return (j == 0 ? 1 : 2) * std::cos(pi * j * (k + 0.5) / n);
    case Kind::dct4:
      return 2 * std::cos(pi * (j + 0.5) * (k + 0.5) / n);
    case Kind::dst1:
      return 2 * std::sin(pi * (j + 1) * (k + 1) / (n + 1));
    case Kind::dst2:
      return 2 * std::sin(pi * (j + 0.5) * (k + 1) / n);
    case Kind::dst3:
      return (j == n - 1 ? 1 : 2) * std::sin(pi * (j + 1) * (k + 0.5) / n);
    case Kind::dst4:
      return 2 * std::sin(pi * (j + 0.5) * (k + 0.5) / n);
    default:
      return std::polar(1.0, -2 * pi * j * k / n);
  }
}

/// The forward transform, as a direct sum.
Field spectrum_of(const Field& field, const std::vector<Kind>& kinds = {3, Kind::fft}) {
  return [=](const Indices& k) {
    Complex sum = 0;
    for (Index n = 0; n < 120; ++n) {
      const Indices j{n / 30, n / 5 % 6, n % 5};
      Complex term = field(j);
      for (int axis = 0; axis < 3; ++axis)
        term *= basis(kinds[axis], j[axis], k[axis], shape[axis]);
      sum += term;
    }
    return sum;
  };
}

Field times(double factor, const Field& field) {
  return [=](const Indices& p) { return factor * field(p); };
}

template <class T, class Function>
void set(const View<T>& view, Function field) {
  view.for_each_point([&](T& value, const Indices& p, Index) { value = static_cast<T>(field(p)); });
}

template <class T>
bool holds(const View<T>& view, const Field& field, double tolerance = 1e-9) {
  bool all = true;
  view.for_each_point([&](T& value, const Indices& p, Index) {
    all = all && std::abs(Complex(value) - field(p)) <= tolerance * (1 + std::abs(field(p)));
  });
  return all;
}

/// Makes a complex plan, and checks both directions. `factor` is its forward scaling.
ComplexPlan<double> checked(const Options& options, double factor = 1, double round_trip = points) {
  ComplexPlan<double> plan(world, shape, options);
  auto input = plan.make_input();
  auto output = plan.make_output();
  set(input, wave);
  plan.forward(input, output);
  CHECK(holds(output, times(factor, spectrum_of(wave))) && holds(input, wave));
  plan.backward(output, input);
  CHECK(holds(input, times(round_trip, wave)));
  return plan;
}

template <class Choice>
void check_names(const std::map<Choice, std::string>& names) {
  for (const auto& [value, name] : names)
    CHECK(name_of(value) == name && parse<Choice>(name) == value);
}

void names_and_elements() {
  using enum Transport;
  check_names<Transport>({{automatic, "auto"},
                          {shared, "shared"},
                          {alltoall, "alltoall"},
                          {datatype, "datatype"},
                          {p2p, "p2p"},
                          {pipelined, "pipelined"},
                          {ipc, "ipc"},
                          {nccl, "nccl"},
                          {nccl_pipelined, "nccl-pipelined"},
                          {nvshmem, "nvshmem"},
                          {nvshmem_pipelined, "nvshmem-pipelined"}});
  check_names<Engine>({{Engine::automatic, "auto"},
                       {Engine::weft, "weft"},
                       {Engine::fftw, "fftw"},
                       {Engine::mkl, "mkl"},
                       {Engine::cufft, "cufft"},
                       {Engine::vkfft, "vkfft"}});
  check_names<Norm>({{Norm::none, "none"},
                     {Norm::backward, "backward"},
                     {Norm::ortho, "ortho"},
                     {Norm::forward, "forward"}});
  check_names<Effort>(
      {{Effort::estimate, "estimate"}, {Effort::measure, "measure"}, {Effort::patient, "patient"}});
  check_names<Device>({{Device::cpu, "cpu"}, {Device::gpu, "gpu"}});
  check_names<Direction>({{Direction::forward, "forward"}, {Direction::backward, "backward"}});
  check_names<Kind>({{Kind::none, "none"}, {Kind::rfft, "rfft"}, {Kind::dst4, "dst4"}});
  check_names<ElementType>(
      {{ElementType::float32, "float32"}, {ElementType::complex_int8, "complex-int8"}});
  CHECK(parse<Transport>("NCCL_Pipelined") == nccl_pipelined);

  using enum ElementType;
  CHECK(element_type_of<const float> == float32 && element_type_of<double> == float64);
  CHECK(element_type_of<std::complex<float>> == complex64 &&
        element_type_of<Complex> == complex128);
  CHECK(element_type_of<std::int8_t> == int8 && element_type_of<Pair<std::int8_t>> == complex_int8);
  CHECK(element_type_of<std::uint8_t> == uint8 &&
        element_type_of<Pair<std::uint8_t>> == complex_uint8);
  CHECK(element_type_of<std::int16_t> == int16 &&
        element_type_of<Pair<std::int16_t>> == complex_int16);
  CHECK(element_type_of<Half> == float16 && element_type_of<Pair<Half>> == complex_float16);
  CHECK(element_type_of<std::int32_t> == int32 && element_type_of<std::int64_t> == int64);
  CHECK(size_of(complex_int16) == 4 && size_of(opaque) == 0 && is_complex(complex64) &&
        !is_complex(int8));
  CHECK(real_type(complex128) == float64 && complex_type(float32) == complex64);
  CHECK(Element::of<std::array<char, 3>>() == Element(opaque, 3) && Element(float64).bytes == 8 &&
        Element().type == opaque);
  for (const ErrorCode code : {ErrorCode::invalid_argument, ErrorCode::unavailable,
                               ErrorCode::out_of_memory, ErrorCode::mpi, ErrorCode::device,
                               ErrorCode::callback, ErrorCode::io, ErrorCode::internal}) {
    CHECK(throws(code, [=] { throw Error(code, "message"); }));
  }
}

void geometry_and_views() {
  const std::vector<int> listed{2, 3};
  Indices values(listed);
  values.push_back(4);
  values[0] = 5;
  CHECK(values == Indices{5, 3, 4} && values.size() == 3 && !values.empty() && values.back() == 4);
  CHECK(values.product() == 60 && values.contains(3) && values.data()[1] == 3);
  CHECK(Indices(values.begin() + 1, values.end()) == Indices{3, 4} &&
        Indices::filled(2, 7) == Indices{7, 7});
  CHECK(to_string(values) == "5x3x4" && to_string(values, ",") == "5,3,4");
  static_assert(max_dimensions >= 8 && Indices::capacity >= 12 &&
                std::is_same_v<Indices::value_type, std::int64_t>);

  const Box box{.lower = {1, 2}, .upper = {4, 6}};
  CHECK(box.dimensions() == 2 && box.extent(1) == 4 && box.extents() == Indices{3, 4} &&
        box.count() == 12);
  CHECK(box.contains({3, 5}) && !box.contains({4, 5}) && !box.empty() && Box{}.empty());
  CHECK(box.grown({1, 0}) == Box{{0, 2}, {5, 6}} && to_string(box) == "{1,2}-{4,6}");
  const Box part = intersect(box, Box::of_shape({3, 4}));
  CHECK(part == Box{{1, 2}, {3, 4}} && split_box({7, 5}, {2, 2}, 1) == Box{{0, 3}, {4, 5}});

  const Layout layout = Layout::dense(box, {1, 0}, 2);
  CHECK(layout.matches(
      {.box = box, .strides = {1, 3}, .batch = 2, .batch_stride = 12, .first_batch = 0}));
  CHECK(layout.size() == 24 && layout.offset({2, 4}, 1) == 19 && layout.order() == Indices{1, 0});
  CHECK(layout.window(part).strides == layout.strides && !layout.matches(Layout::dense(box)) &&
        !to_string(layout).empty());
  const Placement placement = layout;
  CHECK(placement.box == box && placement.strides == layout.strides &&
        placement.batch_stride == 12);

  Array<int> array(layout, Device::cpu, 30);
  CHECK(array.capacity() == 30 && array.size() == 24 && array.span()[23] == 0);
  array.fill([](auto i, auto j) { return int(10 * i + j); });
  array.entry(1).for_each([](int& value, Index, Index) { value += 100; });
  const Array<int> copy = array.to(Device::cpu, nullptr);
  const View<const int> view = copy.view();
  CHECK(view(2, 4) == 24 && view[{3, 2}] == 32 && view.data()[19] == 124 &&
        view.data() != array.data());
  CHECK(view.window(part).entry(1)(2, 3) == 123 && view.box() == box &&
        view.device() == Device::cpu);
  Array<int> moved;
  moved = std::move(array);
  const View<const int> constant = moved.view();
  const Buffer buffer = moved;
  CHECK(buffer.data == constant.data() && buffer.bytes == 120 &&
        buffer.element == Element::of<int>() && buffer.layout->matches(layout));
  CHECK(buffer.whole && Buffer(constant).read_only && buffer.entries.empty() && !buffer.fault &&
        !Buffer(nullptr).data);
}

void kinds_and_norms() {
  for (const Kind kind : {Kind::dct1, Kind::dct2, Kind::dct3, Kind::dct4, Kind::dst1, Kind::dst2,
                          Kind::dst3, Kind::dst4}) {
    const std::vector<Kind> kinds{kind, Kind::none, kind};
    RealToRealPlan<double> plan(world, shape, {.kinds = kinds, .norm = Norm::backward});
    auto input = plan.make_input();
    auto output = plan.make_output();
    set(input, sample);
    plan.forward(input, output);
    CHECK(plan.kinds() == kinds && holds(output, spectrum_of(sample, kinds)));
    auto back = plan.make_input();
    plan.backward(output, back);
    CHECK(holds(back, sample));
  }
  checked({.norm = Norm::backward}, 1, 1);
  checked({.norm = Norm::ortho}, 1 / std::sqrt(points), 1);
  checked({.norm = Norm::forward}, 1 / points, 1);
}

void real_plans() {
  RealPlan<float> plan(world, shape, {.in_place = true, .grid = {4}});
  CHECK(plan.in_place() && plan.input_shape() == shape && plan.output_shape() == Indices{4, 6, 3});
  CHECK(plan.input_layout().strides == Indices{36, 6, 1} &&
        plan.in_place_bytes() <= 4 * std::size_t(plan.in_place_size()));
  CHECK(plan.input_element() == ElementType::float32 &&
        plan.output_element() == ElementType::complex64);
  CHECK(plan.wavenumbers(0) == std::vector<double>{0, 1, -2, -1} &&
        plan.weights(2) == std::vector<double>{1, 2, 2});
  std::vector<float> data(plan.in_place_size());
  set(plan.input_view(data.data()), sample);
  plan.forward_in_place(data);
  CHECK(holds(plan.output_view(data.data()), spectrum_of(sample), 1e-4));
  plan.backward_in_place(data.data(), {.time_stages = true});
  CHECK(holds(plan.input_view(data.data()), times(points, sample), 1e-3));

  // Of six modes, 0, 1 and -1 are kept. The first axis has two samples, and then zeros.
  Plan padded(world, shape, ElementType::float64, {.modes = {4, 3, 5}, .samples = {2, 6, 5}});
  std::vector<double> input(padded.input_layout().size());
  std::vector<Complex> output(padded.output_layout().size());
  set(View<double>(input.data(), padded.input_layout()), sample);
  padded.forward(std::span<const double>(input), Buffer(output.data(), output.size()));
  const Field full = spectrum_of([](const Indices& p) { return p[0] < 2 ? sample(p) : 0; });
  CHECK(padded.input_shape() == Indices{2, 6, 5} && padded.output_shape() == Indices{4, 3, 3});
  CHECK(holds(View<Complex>(output.data(), padded.output_layout(), Device::cpu),
              [&](const Indices& k) {
                return full({k[0], k[1] == 2 ? 5 : k[1], k[2]});
              }));
}

void layouts() {
  const auto pencils = checked({.grid = {2, 2}});
  CHECK(pencils.input_box() == split_box(shape, {2, 2}, rank) &&
        pencils.output_box() == split_box(shape, {1, 2, 2}, rank));
  const auto same = checked({.output_layout = OutputLayout::like_input});
  CHECK(same.output_layout().matches(same.input_layout()));
  CHECK(checked({.first_slab = false, .last_slab = false}).report().grid == Indices{2, 2});
  const Box brick = split_box(shape, {2, 1, 2}, rank);
  const auto own =
      checked({.input = {.box = brick, .strides = {100, 1, 10}},
               .output = {.box = rank == 3 ? Box::of_shape(shape) : Box{}, .order = {2, 1, 0}},
               .middle_ranks = 2});
  CHECK(own.input_box() == brick &&
        (rank != 3 || own.output_layout().strides == Indices{1, 4, 24}));
  CHECK(checked({.input = pencils.output_layout()}).input_box() == pencils.output_box());

  const ComplexPlan<float> shifted(world, shape,
                                   {.kinds = {Kind::none, Kind::fft, Kind::fft},
                                    .origin = {1, 2, 3},
                                    .grid = {4},
                                    .whole_axes = {0}});
  CHECK(shifted.input_box().extent(0) == 4 &&
        shifted.input_box().lower == Indices{1, 2 + std::min(2 * rank, rank + 2), 3});

  ComplexPlan<double> batched(world, shape,
                              {.batch = 8,
                               .split_batch = true,
                               .input = {.separate = true},
                               .output = {.strides = {60, 10, 2}, .batch_stride = 1}});
  CHECK(batched.output_layout().batch == 2 && batched.output_layout().first_batch == 2 * rank);
  Array<Complex> first(Layout::dense(Box::of_shape(shape)));
  Array<Complex> second(first.layout());
  set(first, wave);
  set(second, sample);
  auto both = batched.make_output();
  batched.forward(std::vector<Buffer>{first, second}, both);
  CHECK(holds(both.entry(0), spectrum_of(wave)) && holds(both.entry(1), spectrum_of(sample)));
}

void choices_and_reports() {
  // Every field, in the order that designated initialisers rely on.
  const Tuning tuning{.effort = Effort::patient,
                      .wisdom = "",
                      .time_limit = 0.2,
                      .warmup_runs = 0,
                      .timed_runs = 1,
                      .transports = {Transport::p2p},
                      .kernels = false,
                      .kernel_candidates = 2,
                      .log = false};
  const Options all{.kinds = {Kind::fft},
                    .norm = Norm::none,
                    .modes = shape,
                    .samples = shape,
                    .batch = 1,
                    .split_batch = false,
                    .in_place = false,
                    .input = {.box = std::nullopt,
                              .strides = {},
                              .order = {0, 1, 2},
                              .batch_stride = 0,
                              .separate = false},
                    .output = {},
                    .output_layout = OutputLayout::transposed,
                    .origin = {0, 0, 0},
                    .grid = {4},
                    .whole_axes = {},
                    .first_slab = true,
                    .last_slab = true,
                    .middle_ranks = 0,
                    .forward = {.load = {}, .store = {}},
                    .backward = {},
                    .device = Device::cpu,
                    .require_device = false,
                    .stream = nullptr,
                    .threads = 2,
                    .engine = Engine::weft,
                    .transport = Transport::automatic,
                    .pipeline_depth = 0,
                    .workspace = {},
                    .defer_workspace = false,
                    .tuning = tuning};
  const auto plan = checked(all);
  const PlanBase& base = plan;
  const Report report = base.report();
  CHECK(base.device() == Device::cpu && base.stream() == nullptr && report.device == Device::cpu);
  CHECK(report.rank == rank && report.ranks == 4 && report.grid == Indices{4} &&
        report.threads == 2);
  CHECK(report.input.matches(base.input_layout()) && report.output.matches(base.output_layout()));
  CHECK(report.engine == Engine::weft && report.kernel_variant == 0 &&
        report.transport == Transport::p2p && report.network_transport == Transport::p2p);
  CHECK(!report.problem.empty() && !report.text().empty() && report.json().front() == '{');
  // These figures and texts may change, but not their types.
  static_assert(std::is_convertible_v<decltype(report.notes), std::vector<std::string>>);
  static_assert(std::is_integral_v<decltype(report.workspace_bytes + report.scratch_bytes +
                                            report.largest_stage_bytes)>);
  const ProgramReport& forward = report.programs.at(0);
  const StepReport& step = forward.steps.at(0);
  static_assert(std::is_integral_v<decltype(forward.sweeps + forward.exchanges + step.bytes +
                                            step.sweeps + step.messages)>);
  CHECK(forward.name == "forward" && forward.peers == 3 &&
        forward.bytes_to_peers == (rank < 2 ? 4 : 5) * 5 * 16);
  CHECK(!step.description.empty() && step.milliseconds == 0);

  for (const Transport transport : {Transport::alltoall, Transport::datatype, Transport::p2p}) {
    CHECK(checked({.transport = transport}).report().transport == transport);
  }
  CHECK(checked({.transport = Transport::pipelined, .pipeline_depth = 2}).report().pipeline_depth ==
        2);
  const Report dry = dry_run({.ranks = 64, .ranks_per_node = 8, .rank = 9}, {64, 64, 64},
                             ElementType::float32, {.grid = {8, 8}});
  CHECK(dry.input.box == Box{{8, 8, 0}, {16, 16, 64}} &&
        dry.output.box == Box{{0, 8, 5}, {64, 16, 9}});
  CHECK(dry_run(Machine{}, shape, ElementType::complex64).output.box == Box::of_shape(shape));
}

void workspaces_and_errors() {
  ComplexPlan<double> plan(world, shape, {.defer_workspace = true});
  const Workspace shared(world, plan.workspace_bytes() + 64, Device::cpu, Transport::automatic);
  plan.set_workspace(shared);
  CHECK(shared && !Workspace() && shared.bytes() >= plan.workspace_bytes() &&
        plan.workspace().data() == shared.data());
  CHECK(checked({.workspace = shared}).workspace().data() == shared.data());
  const std::size_t bytes = plan.buffer_workspace_bytes();
  const auto memory = allocate(bytes);
  CHECK(checked({.workspace = Workspace::wrap(memory.get(), bytes, Device::cpu)})
            .workspace()
            .data() == memory.get());

  auto input = plan.make_input();
  auto output = plan.make_output();
  set(input, wave);
  CHECK(throws(ErrorCode::invalid_argument,
               [&] { plan.forward(Buffer(input.data(), rank == 2 ? 1 : input.size()), output); }));
  ComplexPlan<double> moved = std::move(plan);
  moved.forward(input, output,
                Call{.stream = std::nullopt, .user_data = nullptr, .time_stages = false});
  CHECK(holds(output, spectrum_of(wave)));
  CHECK(throws(ErrorCode::invalid_argument, [] { checked({.grid = {3}}); }));
  const auto fail = ops::runs<Complex>([](const Run&) { throw std::runtime_error("failed"); });
  CHECK(throws(ErrorCode::callback, [&] { checked({.forward = {.load = {fail}}}); }));
}

void ready_made_operations() {
  const std::vector<double> ramp{1, 2, 3, 4, 5};
  RealPlan<double> power(
      world, shape,
      {.batch = 2,
       .forward = {
           .load = {ops::convert<std::uint8_t>(3), ops::scale(0.5), ops::multiply_axis(2, ramp)},
           .store = {ops::squared_magnitude(), ops::sum_batch(2, true)}}});
  auto bytes = power.make_input_of<std::uint8_t>();
  auto sums = power.make_output_of<double>();
  set(bytes, sample);
  sums.fill([](auto...) { return 1; });
  power.forward(bytes, sums);
  const Field modes =
      spectrum_of([&](const Indices& p) { return (sample(p) - 3) * 0.5 * ramp[p[2]]; });
  CHECK(holds(sums, [&](const Indices& k) { return 1 + 2 * std::norm(modes(k)); }));

  ComplexPlan<double> centred(
      world, shape,
      {.forward = {.load = {ops::centre()}, .store = {ops::multiply(ramp.data(), {0, 0, 1}, 0)}}});
  auto input = centred.make_input();
  auto output = centred.make_output();
  set(input, wave);
  centred.forward(input, output);
  CHECK(holds(output, [&](const Indices& k) {
    return ramp[k[2]] * spectrum_of(wave)({k[0] - 2, k[1] - 3, k[2] - 2});
  }));
  checked({.backward = {.load = {Scale{.factor = 2}},
                        .store = {MultiplyAxis{.axis = 0, .factors = {3, 3, 3, 3}}}}},
          1, 6 * points);

  const std::vector<Operation> structs{
      Convert{.from = ElementType::float16, .offset = 0},
      Multiply{
          .factors = ramp.data(), .type = ElementType::float64, .strides = {0}, .batch_stride = 0},
      SquaredMagnitude{}, SumBatch{.group = 1, .accumulate = false}, Centre{}};
  RealPlan<double> halves(
      MPI_COMM_SELF, {2},
      {.forward = {.load = {structs[0], structs[1]}, .store = {structs[2], structs[3]}}});
  const std::array<Half, 2> one_and_two{{{.bits = 0x3c00}, {.bits = 0x4000}}};
  std::array<double, 2> squares{};
  halves.forward(one_and_two, squares);
  CHECK(std::abs(squares[0] - 9) + std::abs(squares[1] - 1) < 1e-12 &&
        std::holds_alternative<Centre>(structs[4]));
  CHECK(Pair<std::int8_t>{.real = 1, .imag = 2}.imag == 2);
}

void callbacks() {
  double three = 3;
  const auto by_user = ops::map<Complex>(
      [](Complex value, const ops::Where& at) { return value * *at.user_data<double>(); }, &three);
  const char* source = "__device__ double2 f(double2 v, const weft::Point&, void*) { return v; }";
  checked({.forward = {.store = {ops::either(by_user, ops::cuda(source, "f"))}}}, 3, 3 * points);
  CHECK(ops::cuda<float, double>(source, "f", &three).output == Element::of<double>());

  const auto twice = [](const Run& run) {
    CHECK(run.dimensions == 3 && run.axis < 3 &&
          run.index[run.axis] + run.count <= shape[run.axis] && run.batch == 0 && !run.user_data);
    for (Index i = 0; i < run.count; ++i) {
      const Complex value = static_cast<const Complex*>(run.input)[i * run.input_stride];
      CHECK(value == static_cast<Complex*>(run.buffer)[run.offset + i * run.offset_stride]);
      static_cast<Complex*>(run.output)[i * run.output_stride] = 2.0 * value;
    }
  };
  const Callback plain{.cpu = twice,
                       .cuda_source = "",
                       .cuda_name = "",
                       .input = Element::of<Complex>(),
                       .output = Element::of<Complex>(),
                       .raw = false,
                       .shared_bytes = 0,
                       .input_fields = 0,
                       .output_fields = 0,
                       .line_axis = std::nullopt,
                       .user_data = nullptr};
  checked({.forward = {.load = {plain}}}, 2, 2 * points);

  const auto load =
      ops::raw_load<int, double>([](const int* array, Index offset, const ops::Where& at) {
        CHECK(at.dimensions() == 3 && at.batch() == 0 && at.offset() == offset &&
              array[offset] == sample({at[0], at[1], at[2]}));
        return array[offset] * *at.user_data<double>();
      });
  const auto store =
      ops::raw_store<Complex, double>([](double* array, Index offset, Complex value,
                                         const ops::Where&) { array[offset] = value.imag(); });
  RealPlan<double> raw(world, shape, {.forward = {.load = {load}, .store = {store}}});
  auto input = raw.make_input_of<int>();
  auto output = raw.make_output_of<double>();
  set(input, sample);
  raw.forward(input, output, {.user_data = &three});
  CHECK(holds(output, [](const Indices& k) { return 3 * spectrum_of(sample)(k).imag(); }));
}

void convolutions() {
  const auto delay = ops::lines<Complex>(1, [](ops::Line<Complex> line, const ops::Where& start) {
    CHECK(line.size() == 6 && start[1] == 0 && &line[1] == line.data() + line.stride());
    for (Index k = 0; k < 6; ++k) line[k] *= basis(Kind::fft, 1, k, 6);
  });
  Convolution shift(world, shape, ElementType::float64, Domain::spectral, {delay},
                    {.norm = Norm::backward});
  auto input = shift.make_input_of<double>();
  auto output = shift.make_output_of<double>();
  set(input, sample);
  shift.execute(input, output);
  CHECK(holds(output, [](const Indices& p) { return sample({p[0], (p[1] + 5) % 6, p[2]}); }));
  CHECK(shift.middle_layout().box.dimensions() == 3);

  const auto product =
      ops::fields<Complex, 2, 1>([](const std::array<Complex, 2>& values, const ops::Where&) {
        return std::array{values[0] * values[1]};
      });
  Convolution term(world, shape, ElementType::complex128, Domain::physical, {product},
                   {.norm = Norm::backward, .batch = 2});
  auto factors = term.make_input_of<Complex>();
  auto result = term.make_output_of<Complex>();
  set(factors.entry(0), spectrum_of(wave));
  set(factors.entry(1), spectrum_of(sample));
  term.execute(factors, result, {});
  CHECK(result.layout().batch == 1 &&
        holds(result, spectrum_of([](const Indices& p) { return wave(p) * sample(p); })));
}

void redistributions() {
  const Box whole = Box::of_shape(shape);
  const Placement rows = pencil(shape, {2, 2}, 2, rank);
  const Placement columns = pencil(shape, {2, 2}, 0, rank, true);
  CHECK(rows.box == split_box(shape, {2, 2}, rank) &&
        columns.box == split_box(shape, {1, 2, 2}, rank));
  const ExchangeOptions all{.batch = 2,
                            .in_place = false,
                            .device = Device::cpu,
                            .require_device = false,
                            .stream = nullptr,
                            .threads = 1,
                            .transport = Transport::p2p,
                            .pipeline_depth = 0,
                            .workspace = {},
                            .defer_workspace = false,
                            .tuning = {}};
  TypedRedistribution<int> plan(world, whole, rows, columns, all);
  auto input = plan.make_input();
  auto output = plan.make_output();
  auto back = plan.make_input();
  set(input, sample);
  plan.forward(input, output);
  plan.backward(output, back);
  CHECK(output.layout().strides[0] == 1 && output.layout().batch == 2 && holds(output, sample) &&
        holds(back, sample));
  back = plan.make_input();
  plan.start(Direction::backward, output, back);
  plan.finish();
  CHECK(holds(back, sample));

  Redistribution in_place(world, whole, ElementType::complex128, {}, columns, {.in_place = true});
  auto data = in_place.make_input_of<Complex>();
  set(data, wave);
  in_place.forward_in_place(data);
  CHECK(data.box() == split_box(shape, {4}, rank) &&
        holds(View(data.data(), in_place.output_layout()), wave));
  in_place.backward_in_place(data);
  CHECK(holds(data, wave));

  const Array<Complex> gathered = gather(world, data, 1);
  CHECK(gathered.size() == (rank == 1 ? 120 : 0) && holds(gathered, wave));
  Array<Complex> scattered(Layout::dense(*rows.box));
  Array<Complex> copied(Layout::dense(*columns.box));
  scatter(world, gathered, scattered);
  copy_array(world, scattered, copied);
  CHECK(holds(scattered, wave) && holds(copied, wave));
  std::vector<Complex> flat;
  gather_array(world, copied, 0, [&](const Layout& layout) {
    flat.resize(layout.size());
    return flat.data();
  });
  CHECK(rank != 0 || flat.at(37) == wave({1, 1, 2}));
}

void halos() {
  const Box mine = split_box(shape, {4}, rank);
  TypedHalo<double> typed(world, Box::of_shape(shape), {.box = mine},
                          Ghosts{.widths = {1, 1, 0}, .periodic_axes = {0}});
  auto array = typed.make_array();
  CHECK(array.box() == mine.grown({1, 1, 0}) && typed.interior_layout().box == mine);
  set(typed.interior(array), sample);
  typed.fill(array);
  const Field filled = [](const Indices& p) {
    return p[1] < 0 || p[1] > 5 ? 0 : sample({(p[0] + 4) % 4, p[1], p[2]});
  };
  CHECK(holds(array, filled));
  typed.sum(array);
  CHECK(holds(typed.interior(array), times(3, sample)));

  Halo halo(world, Box::of_shape(shape), ElementType::float64, {}, {{1, 1, 0}, {0}},
            {.threads = 1});
  halo.start_fill(array);
  halo.finish();
  CHECK(holds(array, times(3, filled)));
  halo.start_sum(array);
  halo.finish();
  RealPlan<double> plan(world, shape, {.input = halo.interior_layout()});
  auto modes = plan.make_output();
  plan.forward(typed.interior(array), modes);
  CHECK(holds(modes, times(9, spectrum_of(sample))));
}

void sparse(SparseAlgorithm algorithm) {
  using Ints = std::vector<int>;
  SparseAlltoall first(world, algorithm);
  SparseAlltoall alltoall = std::move(first);
  const int next = (rank + 1) % 4;
  const int previous = (rank + 3) % 4;
  const std::map<int, Ints> pairs{{next, {rank, 7}}};
  Ints got;
  CHECK(alltoall.exchange(pairs, got) == 2 && got == Ints{previous, 7} &&
        alltoall.arrivals().size() == 1);
  const Arrival arrival = alltoall.arrivals()[0];
  CHECK(arrival.source == previous && arrival.count == 2);
  std::array<int, 4> room{};
  const Ints each{rank, rank + 10, rank + 20, rank + 30};
  alltoall.exchange(Outbox::of_counts(each, Ints{1, 1, 1, 1}), room);
  CHECK(room[0] == 10 * rank && room[3] == 10 * rank + 3);
  alltoall.exchange(Outbox::of_ranks(each),
                    [&](int source, std::size_t) { return &room[3 - source]; });
  CHECK(room[3] == 10 * rank && room[0] == 10 * rank + 3);
  CHECK(alltoall.exchange_into(Outbox::of_pairs(pairs), room.data(), 4) == 2 &&
        room[0] == previous && room[1] == 7);

  Outbox outbox(sizeof(int));
  outbox.add(next, &each[1], 1);
  outbox.add_copy(next, &each[2], 2);
  const Outbox::Message message = outbox.messages()[0];
  CHECK(message.destination == next && message.data == &each[1] && message.count == 1);
  CHECK(outbox.element_bytes() == 4 && outbox.use_datatype(MPI_INT).datatype() == MPI_INT &&
        outbox.fault().empty());
  CHECK(alltoall.exchange_all(outbox, [&](std::size_t) { return room.data(); }) == 3 &&
        room[2] == previous + 30);
  Outbox typed = Outbox::of_datatype(MPI_INT);
  typed.add(next, &each[1], 1);
  CHECK(alltoall.exchange_each(typed, [&](int, std::size_t) { return room.data(); }) == 1 &&
        room[0] == previous + 10);
  if (rank == 1) typed.note_fault("a fault");
  CHECK(throws(ErrorCode::invalid_argument, [&] { alltoall.exchange(typed, got); }));
}

void devices_and_memory() {
  CHECK(!is_fallback() && device_count() >= 0 &&
        initialize_device({.device = Device::cpu}) == Device::cpu);
  const DeviceOptions host{.device = Device::cpu, .require_device = false, .number = std::nullopt};
  CHECK(initialize_device(world, host) == Device::cpu);
  const RankCapabilities own = capabilities(world, host).at(rank);
  CHECK(own.rank == rank && !own.host.empty() && own.cores > 0 && !own.processor.empty() &&
        own.device == Device::cpu);
  CHECK(own.device_number == host_device && !own.device_name.empty() && own.memory.total > 0 &&
        !own.gpu_obstacle.empty());
  const auto offers = [](const auto& list, auto name) {
    return std::ranges::any_of(list, [=](const Capability<decltype(name)>& entry) {
      return entry.name == name && entry.device == Device::cpu && entry.obstacle.empty();
    });
  };
  CHECK(offers(own.engines, Engine::weft) && offers(own.transports, Transport::p2p));

  set_device(host_device);
  CHECK(current_device() == -1 && device_type() == Device::cpu &&
        checked({.device = Device::gpu}).device() == Device::cpu);
  const MemoryInfo memory = memory_info();
  CHECK(memory.total > 0 && memory.free <= memory.total && describe_device("> ").starts_with("> "));
  const std::string path = "release_cpp_memory_" + std::to_string(rank);
  log_memory(path, "tag");
  std::string tag;
  std::ifstream(path) >> tag;
  CHECK(tag == "tag" && std::filesystem::remove(path));

  const auto zeros = allocate_zeroed(1 << 20, Device::cpu);
  const Allocations held = allocations(Device::cpu);
  CHECK(held.live_count > 0 && held.live_bytes >= 1 << 20 && held.peak_count >= held.live_count &&
        held.peak_bytes >= held.live_bytes);
  char* text = static_cast<char*>(zeros.get());
  copy_bytes(text, "weft", 4);
  zero_bytes(text + 2, 1, nullptr);
  synchronize();
  CHECK(std::string(text) == "we" && std::string(text + 3) == "t" &&
        reinterpret_cast<std::uintptr_t>(text) % 256 == 0);
}

}  // namespace

int main(int argc, char** argv) {
  const ComplexPlan<float> before_mpi(MPI_COMM_SELF, {8});
  MPI_Init(&argc, &argv);
  world = MPI_COMM_WORLD;
  MPI_Comm_rank(world, &rank);
  CHECK(before_mpi.output_layout().size() == 8);
  names_and_elements();
  geometry_and_views();
  kinds_and_norms();
  real_plans();
  layouts();
  choices_and_reports();
  workspaces_and_errors();
  ready_made_operations();
  callbacks();
  convolutions();
  redistributions();
  halos();
  for (const auto algorithm : {SparseAlgorithm::nbx, SparseAlgorithm::pcx, SparseAlgorithm::rsx})
    sparse(algorithm);
  devices_and_memory();
  const auto outlives_mpi = checked({});
  MPI_Finalize();
}
