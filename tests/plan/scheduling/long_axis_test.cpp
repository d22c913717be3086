#include "plan/helpers.hpp"

namespace weft::test {
namespace {

/// A length whose FFT has this period, or twice that for the kinds I.
Index length_for(Kind kind, Index period) {
  return period + (kind == Kind::dct1 ? 1 : kind == Kind::dst1 ? -1 : 0);
}

ElementType type_for(Kind kind, bool single, bool complex) {
  const ElementType real = single ? ElementType::float32 : ElementType::float64;
  return kind == Kind::fft || (complex && kind != Kind::rfft) ? complex_type(real) : real;
}

ElementType spectral_type_for(Kind kind, ElementType type) {
  return kind == Kind::rfft ? complex_type(type) : type;
}

/// Uneven, in reverse order of the ranks, and with nothing for rank 1 among three or more.
Placement odd_placement(Index extent) {
  const auto start = [&](Index place) {
    const Index ranks = world_size();
    if (ranks > 2 && place == ranks - 1) --place;
    return extent * place * (place + 1) / (ranks * (ranks + 1));
  };
  const Index place = world_size() - 1 - world_rank();
  return {.box = Box{{start(place)}, {start(place + 1)}}, .strides = {2}};
}

void expect_shared(const PlanBase& plan, int least_ranks) {
  EXPECT_TRUE(world_size() < least_ranks || mentions(plan.report().text(), "rows of"));
}

struct Given {
  Layout layout;
  ElementType type;
  Field field;
};

template <class Run>
void expect_result(const PlanBase& plan, const Given& from, const Given& to, double bound,
                   Run run) {
  const auto bytes = [&](const Given& side) {
    return plan.in_place() ? plan.in_place_bytes() : side.layout.size() * size_of(side.type);
  };
  TestArray source(from.type, bytes(from), 1);
  const TestArray other(to.type, bytes(to));
  const TestArray& target = plan.in_place() ? source : other;
  source.write(from.field, from.layout);
  run(source.buffer(), target.buffer());
  EXPECT_LE(relative_error(target.squared_error(to.field, to.layout, to.type), to.field), bound)
      << plan.report().text();
  EXPECT_TRUE(target.guards_intact());
}

/// Each case takes other options, and each rank count combines them differently.
Options varied_options(int number, const AxisTransform& axis) {
  constexpr Transport transports[] = {Transport::automatic, Transport::alltoall, Transport::p2p,
                                      Transport::pipelined, Transport::datatype};
  const int turn = number + world_size();
  Options options = on_test_device({.kinds = {axis.kind},
                                    .norm = static_cast<Norm>(turn / 2 % 4),
                                    .modes = {axis.modes},
                                    .samples = {axis.samples},
                                    .batch = world_size() == 7 && turn % 3 == 0 ? 2 : 1,
                                    .in_place = turn % 3 == 1,
                                    .transport = transports[turn % 5]});
  if (turn % 7 < 2) options.input = odd_placement(axis.samples);
  if (turn % 7 % 3 == 1) {
    options.output = odd_placement(axis.kind == Kind::rfft ? axis.modes / 2 + 1 : axis.modes);
  }
  return options;
}

void check_line(int number, const AxisTransform& axis) {
  const Options options = varied_options(number, axis);
  const ElementType type = type_for(axis.kind, (number + world_size()) % 4 == 0, number % 3 == 0);
  Plan plan(MPI_COMM_WORLD, {axis.length}, type, options);
  expect_shared(plan, 3);
  const Given sides[] = {{plan.input_layout(), type},
                         {plan.output_layout(), spectral_type_for(axis.kind, type)}};
  for (const bool forward : {true, false}) {
    Given from = sides[!forward];
    Given to = sides[forward];
    const Index extent = (forward ? plan.input_shape() : plan.output_shape())[0];
    from.field = random_field({options.batch, extent}, is_complex(from.type), number);
    to.field = transform_axis(from.field, 1, axis,
                              forward ? Direction::forward : Direction::backward, options.norm);
    expect_result(plan, from, to, error_bound(type, {1}), [&](auto source, auto target) {
      forward ? plan.forward(source, target) : plan.backward(source, target);
    });
  }
}

using LongKinds = testing::TestWithParam<int>;

TEST_P(LongKinds, MatchTheOracleAtCompositeAndPrimeLengths) {
  const auto kind = static_cast<Kind>(GetParam());
  int number = 2 * GetParam();
  for (const Index period : {1053, 1031}) {
    const Index length = length_for(kind, period);
    check_line(number++, {kind, length, length, length});
  }
}

INSTANTIATE_TEST_SUITE_P(All, LongKinds,
                         testing::Range(static_cast<int>(Kind::fft),
                                        static_cast<int>(Kind::dht) + 1));

TEST(LongAxis, PaddedLinesMatchTheOracle) {
  const AxisTransform axes[] = {{Kind::fft, 1040, 1040, 700}, {Kind::fft, 1040, 333, 699},
                                {Kind::fft, 1031, 900, 512},  {Kind::fft, 20000, 200, 101},
                                {Kind::rfft, 1040, 700, 600}, {Kind::rfft, 2062, 300, 2062},
                                {Kind::dct2, 1024, 511, 700}, {Kind::dst3, 1031, 600, 333}};
  int number = 0;
  for (const AxisTransform& axis : axes) check_line(number++, axis);
}

/// Of fields a and b, a + b × the index / 1024.
Callback blend() {
  const auto on_host = [](const std::array<Complex, 2>& values, const ops::Where& at) {
    return std::array{values[0] + values[1] * (static_cast<double>(at[0]) / 1024)};
  };
  const char* source = R"(
    __device__ void blend(const double2* in, double2* out, const weft::Point& at, void*) {
      const double weight = at.index[0] / 1024.0;
      out[0] = {in[0].x + in[1].x * weight, in[0].y + in[1].y * weight};
    })";
  return ops::either(ops::fields<Complex, 2, 1>(on_host), ops::cuda(source, "blend"));
}

TEST(LongAxis, AConvolutionsMiddleSeesNaturalIndices) {
  const std::pair<AxisTransform, Domain> cases[] = {
      {{Kind::rfft, 1040, 520, 1040}, Domain::spectral},
      {{Kind::fft, 1031, 1031, 400}, Domain::spectral},
      {{Kind::fft, 1056, 1056, 704}, Domain::physical},
      {{Kind::dct2, 1040, 1040, 500}, Domain::physical}};
  int number = 0;
  for (const auto& [axis, domain] : cases) {
    Options options = varied_options(number++, axis);
    options.batch = 2;
    const bool spectral = domain == Domain::spectral;
    const ElementType type = type_for(axis.kind, false, true);
    Convolution plan(MPI_COMM_WORLD, {axis.length}, type, domain, {blend()}, options);
    expect_shared(plan, 3);
    const Direction there = spectral ? Direction::forward : Direction::backward;
    const Direction back = spectral ? Direction::backward : Direction::forward;
    const Field input = random_field({2, plan.input_shape()[0]}, is_complex(type), number);
    const Field far = transform_axis(input, 1, axis, there, options.norm);
    Field blended{{1, far.shape[1]}, {}};
    for (Index k = 0; k < far.shape[1]; ++k) {
      blended.values.push_back(far[{0, k}] + far[{1, k}] * (k / 1024.0L));
    }
    if (world_size() > 2) {
      EXPECT_EQ(plan.middle_layout().box, split_box({far.shape[1]}, {world_size()}, world_rank()));
    }
    expect_result(
        plan, {plan.input_layout(), type, input},
        {plan.output_layout(), type, transform_axis(blended, 1, axis, back, options.norm)}, 2e-15,
        [&](auto source, auto target) { plan.execute(source, target); });
  }
}

TEST(LongAxis, OperationsAndSeparateArraysKeepTheCallersIndices) {
  constexpr Index n = 1031;
  const AxisTransform axis{Kind::dst2, n, n, n};
  std::vector<double> ramp;
  for (Index index = 0; index < n; ++index) ramp.push_back(static_cast<double>(index % 17));
  const auto ramped = [&](Field field) {
    for (Index index = 0; index < 2 * n; ++index) field.values[index] *= ramp[index % n];
    return field;
  };
  const Operation multiply = ops::multiply_axis(0, ramp);
  const Placement separate{.separate = true};
  ComplexPlan<double> plan(MPI_COMM_WORLD, {n},
                           on_test_device({.kinds = {axis.kind},
                                           .batch = 2,
                                           .input = separate,
                                           .output = separate,
                                           .forward = {{multiply}, {multiply}}}));
  expect_shared(plan, 6);
  const Field input = random_field({2, n}, true, 1);
  const Field expected = ramped(transform_axis(ramped(input), 1, axis, Direction::forward));
  const Layout both = Layout::dense(plan.input_box(), {}, 2);
  const auto entries = [&](const Buffer& buffer) {
    auto* data = static_cast<Complex*>(buffer.data);
    return std::vector<Buffer>{data, data + both.batch_stride};
  };
  constexpr ElementType type = ElementType::complex128;
  expect_result(plan, {both, type, input}, {both, type, expected}, 1e-15,
                [&](auto source, auto target) { plan.forward(entries(source), entries(target)); });
}

TEST(LongAxis, AConvolutionsMemoryIsShared) {
  for (const Index n : {1 << 17, 131071}) {
    const Convolution plan(MPI_COMM_WORLD, {n}, ElementType::complex128, Domain::spectral,
                           {ops::scale(2)}, {.defer_workspace = true});
    const Index share = (n % 2 == 0 ? n : 2 * n) * 16 / world_size();
    EXPECT_LE(plan.report().largest_stage_bytes, 1.1 * share);
    EXPECT_LE(plan.workspace_bytes(), 3.2 * share);
  }
}

TEST(LongAxis, CentringShiftsTheSpectrumByHalf) {
  for (const Index n : {70000, 70875}) {
    constexpr Index origin = -1234;
    ComplexPlan<double> plan(MPI_COMM_WORLD, {n},
                             on_test_device({.norm = Norm::forward,
                                             .origin = {origin},
                                             .forward = {.load = {ops::centre()}},
                                             .backward = {.store = {ops::centre()}}}));
    const Pattern tone = [&](const Indices& at, Index) {
      return wave({n}, {5})({at[0] - origin}, 0);
    };
    auto field = plan.make_input();
    auto spectrum = plan.make_output();
    set(field, tone);
    plan.forward(field, spectrum);
    EXPECT_LT(deviation(spectrum, spike({origin + n / 2 + 5}, 1)), 2e-15);
    plan.backward(spectrum, field);
    EXPECT_LT(deviation(field, tone), 1e-14);
  }
}

/// What point j, which is at neither end, adds to result k.
Exact coefficient(Kind kind, Index n, Index j, Index k) {
  const auto root = [](Index steps, Index period) {
    return std::polar(1.0L, -2 * std::numbers::pi_v<long double> * (steps % period) / period);
  };
  if (kind == Kind::dct1) return 2 * root(j * k, 2 * (n - 1)).real();
  if (kind == Kind::dct2) return 2 * root((2 * j + 1) * k, 4 * n).real();
  if (kind == Kind::dst3) return -2 * root((j + 1) * (2 * k + 1), 4 * n).imag();
  if (kind == Kind::dst4) return -2 * root((2 * j + 1) * (2 * k + 1), 8 * n).imag();
  return root(j * k, n);
}

template <class In, class Out>
void check_spikes(Kind kind, Index n) {
  Plan plan(MPI_COMM_WORLD, {n}, element_type_of<In>, on_test_device({.kinds = {kind}}));
  expect_shared(plan, 2);
  const Index spikes[] = {1, n / 3, n / 2 + 1, n - 2};
  const Box& box = plan.input_box();
  std::vector<In> values(box.count());
  for (const Index j : spikes) {
    if (box.contains({j})) values[j - box.lower[0]] = 1;
  }
  const Array<In> field(plan.input_layout(), plan.device());
  copy_bytes(field.data(), values.data(), values.size() * sizeof(In));
  const Array<Out> spectrum(plan.output_layout(), plan.device());
  plan.forward(field, spectrum);
  const Array<Out> results = spectrum.to(Device::cpu);
  long double error = 0;
  long double norm = 0;
  for (Index k = plan.output_box().lower[0]; k < plan.output_box().upper[0]; k += 97) {
    Exact sum = 0;
    for (const Index j : spikes) sum += coefficient(kind, n, j, k);
    error += std::norm(Exact(results(k)) - sum);
    norm += std::norm(sum);
  }
  EXPECT_LE(std::sqrt(error / norm), error_bound(element_type_of<In>, {n})) << name_of(kind) << n;
}

TEST(LongAxis, AMillionPointsKeepTheirAccuracy) {
  constexpr Index prime = 1000003;
  check_spikes<Complex, Complex>(Kind::fft, prime);
  check_spikes<std::complex<float>, std::complex<float>>(Kind::fft, prime);
  check_spikes<double, Complex>(Kind::rfft, 2 * 500009);
  check_spikes<double, double>(Kind::dct1, 1000001);
  check_spikes<float, float>(Kind::dct2, 1 << 20);
  check_spikes<double, double>(Kind::dst3, prime);
  check_spikes<double, double>(Kind::dst4, 1000000);
}

}  // namespace
}  // namespace weft::test
