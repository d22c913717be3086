#include "weft/operations.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <cstring>

#include "cpu/rig.hpp"

namespace weft::test {
namespace {

using Complex = std::complex<double>;
using detail::Position;
using ops::Where;

/// Builds a stage step by step, next to its expected result.
struct Pipeline {
  Pipeline(const Box& box, int threads)
      : input(random_field(box.extents(), true, 7)),
        expected(input),
        stage{.box = box, .element = ElementType::complex128} {
    rig.settings.threads = threads;
  }

  Box box() const { return stage.steps.empty() ? stage.box : stage.steps.back().box; }

  void transform(int axis, Direction direction = Direction::forward) {
    const Transform step = whole_transform(axis, Kind::fft, direction, box().extent(axis));
    expected = expected_of(expected, box(), step);
    stage.steps.push_back({step, box(), ElementType::complex128});
  }

  /// The caller's indices start at 100 along each axis.
  void apply(Position position, std::vector<detail::StageOperation> operations, const Box& result,
             Element element = ElementType::complex128) {
    const detail::Elementwise step{position, std::move(operations),
                                   Indices::filled(result.dimensions() - 1, 100), result.lower};
    stage.steps.push_back({step, result, element});
  }

  void expect_times(const std::function<Exact(const Indices&)>& factor) {
    const Box whole = box();
    Index position = 0;
    for_each_point(whole, [&](const Indices& at) { expected.values[position++] *= factor(at); });
  }

  double error(int cuts = 0) {
    if (stage.sources.empty()) stage.sources = rig.tiling(stage.box, stage.element, cuts);
    if (stage.destinations.empty()) {
      stage.destinations = rig.tiling(box(), stage.steps.back().element, cuts);
    }
    return relative_error(rig.run(stage, input), expected);
  }

  Rig rig;
  Field input;
  Field expected;
  Stage stage;
};

class Operations : public testing::TestWithParam<int> {
 protected:
  const Box box_{{2, 5, 0}, {8, 75, 48}};
  Pipeline pipeline_{box_, GetParam()};
};

TEST_P(Operations, MapSeesEachIndexAndOffsetOnce) {
  std::atomic<Index> right = 0;
  Pipeline& p = pipeline_;
  p.stage.destinations = {p.rig.scattered(box_, ElementType::complex128)};
  const Layout layout{box_, p.stage.destinations[0].strides};
  double factor = 3;
  const auto store = [&](Complex value, const Where& at) {
    right += at.offset() == layout.offset({at.batch(), at[0] - 100, at[1] - 100});
    return value * (*at.user_data<double>() * at[0] + at[1] + 1000.0 * at.batch());
  };
  p.transform(2);
  p.apply(Position::store, {ops::map<Complex>(store, &factor)}, box_);
  p.expect_times([](const Indices& at) { return 3 * at[1] + at[2] + 400 + 1000 * at[0]; });
  EXPECT_LE(p.error(4), 1e-15);
  EXPECT_EQ(right, box_.count());
}

TEST_P(Operations, ReadyMadeFactorsApplyInOrder) {
  std::vector<double> along(75);
  std::vector<Complex> array(box_.count());
  for (std::size_t i = 0; i < along.size(); ++i) along[i] = 0.5 + i;
  for (std::size_t i = 0; i < array.size(); ++i) array[i] = Complex(i % 7, i % 5);
  Pipeline& p = pipeline_;
  p.apply(Position::load, {ops::scale(0.25), ops::multiply_axis(0, along)}, box_);
  p.expect_times([](const Indices& at) { return 0.25 * (0.5 + at[1]); });
  p.transform(2);
  p.apply(Position::store, {ops::multiply(array.data(), {1, 70}, 70 * 48)}, box_);
  p.expect_times([&](const Indices& at) {
    return Exact(array[(at[0] - 2) * 70 * 48 + at[1] - 5 + 70 * at[2]]);
  });
  EXPECT_LE(p.error(), 1e-15);
}

TEST_P(Operations, RawCallbacksGetTheArrayAndTheOffset) {
  Pipeline& p = pipeline_;
  const auto load = [](const Complex* array, Index offset, const Where&) {
    return 2.0 * array[offset];
  };
  const auto store = [](double* array, Index offset, Complex value, const Where&) {
    array[offset] = value.imag();
  };
  p.apply(Position::load, {ops::raw_load<Complex>(load)}, box_);
  p.transform(2);
  p.apply(Position::store, {ops::raw_store<Complex, double>(store)}, box_, ElementType::float64);
  for (Exact& value : p.expected.values) value = 2 * value.imag();
  EXPECT_LE(p.error(), 1e-15);
}

TEST_P(Operations, PowerIsSummedOverGroupsOfTheBatch) {
  for (const Index group : {3, 300}) {
    for (const bool accumulate : {false, true}) {
      const Box box = Box::of_shape({600, 64});
      const Box sums = Box::of_shape({600 / group, 64});
      Pipeline p(box, GetParam());
      p.transform(1);
      p.apply(Position::store, {ops::squared_magnitude(), ops::sum_batch(group, accumulate)}, sums,
              ElementType::float64);
      Field total = random_field(sums.extents(), false, 1);
      p.stage.destinations = {p.rig.scattered(sums, ElementType::float64)};
      p.rig.write(p.stage.destinations, sums, ElementType::float64, total);
      if (!accumulate) total.values.assign(total.values.size(), 0);
      for_each_point(box, [&](const Indices& at) {
        total[{at[0] / group, at[1]}] += std::norm(p.expected[at]);
      });
      p.expected = total;
      EXPECT_LE(p.error(), 2e-15) << group;
    }
  }
}

TEST_P(Operations, FieldsMayChangeInNumber) {
  const Box box{{0, 5, 0}, {3, 75, 48}};
  const Box fewer{{0, 5, 0}, {2, 75, 48}};
  const auto combine = [](const std::array<Complex, 3>& v, const Where& at) {
    return std::array{v[0] * v[1], v[2] * static_cast<double>(at[1] - 100)};
  };
  for (const bool transformed : {false, true}) {
    Pipeline p(box, GetParam());
    if (transformed) p.transform(2);
    p.apply(Position::middle, {ops::fields<Complex, 3, 2>(combine)}, fewer);
    Field result = random_field(fewer.extents(), true, 0);
    for_each_point(Box::of_shape({70, 48}), [&](const Indices& at) {
      result[{0, at[0], at[1]}] = p.expected[{0, at[0], at[1]}] * p.expected[{1, at[0], at[1]}];
      result[{1, at[0], at[1]}] = p.expected[{2, at[0], at[1]}] * Exact(at[1]);
    });
    p.expected = result;
    if (transformed) p.transform(2, Direction::backward);
    EXPECT_LE(p.error(6), 1e-15);
  }
}

TEST_P(Operations, LinesAreWhole) {
  const Box box = Box::of_shape({2, 70, 48});
  const auto running_sum = [](ops::Line<Complex> line, const Where& start) {
    if (start[0] != 100) return;
    for (Index i = 1; i < line.size(); ++i) line[i] += line[i - 1];
  };
  Pipeline p(box, GetParam());
  p.transform(2);
  p.apply(Position::middle, {ops::lines<Complex>(0, running_sum)}, box);
  for_each_point(box, [&](const Indices& at) {
    if (at[1] > 0) p.expected[at] += p.expected[{at[0], at[1] - 1, at[2]}];
  });
  EXPECT_LE(p.error(6), 1e-15);
}

TEST_P(Operations, AnExceptionReachesTheCaller) {
  const auto fussy = [](Complex value, const Where& at) {
    if (at.batch() >= 5) throw std::range_error("too far");
    return value;
  };
  pipeline_.apply(Position::load, {ops::map<Complex>(fussy)}, box_);
  pipeline_.transform(2);
  EXPECT_THROW(pipeline_.error(), std::range_error);
}

INSTANTIATE_TEST_SUITE_P(Threads, Operations, testing::Values(1, 3));

template <class Sample>
std::vector<Exact> converted(const std::vector<Sample>& samples, double offset = 0) {
  const Box box = Box::of_shape({1, std::ssize(samples)});
  const bool complex = is_complex(element_type_of<Sample>);
  Pipeline p(box, 1);
  p.stage.element = Element::of<Sample>();
  p.apply(Position::load, {ops::convert<Sample>(offset)}, box,
          complex ? ElementType::complex128 : ElementType::float64);
  p.stage.sources = {p.rig.dense(box, p.stage.element)};
  p.stage.destinations = {p.rig.dense(box, p.stage.steps[0].element)};
  std::memcpy(p.rig.at(p.stage.sources[0], box.lower, p.stage.element), samples.data(),
              samples.size() * sizeof(Sample));
  p.rig.run(p.stage);
  return p.rig.read(p.stage.destinations, box, p.stage.steps[0].element).values;
}

TEST(Convert, WidensEverySampleType) {
  using Values = std::vector<Exact>;
  EXPECT_EQ(converted<std::int8_t>({-128, 127}), (Values{-128, 127}));
  EXPECT_EQ(converted<std::uint8_t>({0, 255}, 127.5), (Values{-127.5, 127.5}));
  EXPECT_EQ(converted<Pair<std::int16_t>>({{-32768, 5}}, 1), (Values{Exact(-32769, 4)}));
  const long double infinity = std::numeric_limits<long double>::infinity();
  EXPECT_EQ(converted<Half>({{0x3c00}, {0xc100}, {0x0001}, {0x7bff}, {0xfc00}}),
            (Values{1, -2.5, 0x1p-24, 65504, -infinity}));
  EXPECT_TRUE(std::isnan(converted<Half>({{0x7e00}})[0].real()));
}

TEST(Either, JoinsBothForms) {
  int data = 0;
  const auto same = [](float value, const Where&) { return value; };
  const Callback both = ops::either(ops::map<float>(same), ops::cuda("source", "name", &data));
  EXPECT_TRUE(both.cpu && both.cuda_name == "name" && both.user_data == &data);
  EXPECT_EQ(both.input, Element(ElementType::float32));
}

}  // namespace
}  // namespace weft::test
