#include <gtest/gtest.h>

#include <numbers>

#include "base/fail.hpp"
#include "cpu/checks.hpp"
#include "cpu/rig.hpp"

namespace weft::test {
namespace {

constexpr ElementType precisions[] = {ElementType::float32, ElementType::float64};
constexpr Direction directions[] = {Direction::forward, Direction::backward};

/// Copies of a line, each with a factor of its own that rounds nothing.
Field spread(const Field& line, Index lines) {
  Field field{{lines, line.shape[1]}, {}};
  for (Index copy = 0; copy < lines; ++copy) {
    const long double factor = (copy % 2 == 0 ? 1 : -1) * std::ldexp(1.0L, copy / 2 % 5);
    for (const Exact& value : line.values) field.values.push_back(value * factor);
  }
  return field;
}

void check_every_length(Kind kind, Direction direction) {
  const bool real = kind == Kind::rfft && direction == Direction::forward;
  for (Index length = 1; length <= 512; ++length) {
    const Transform transform = whole_transform(1, kind, direction, length);
    const Index count = kind == Kind::rfft && !real ? length / 2 + 1 : length;
    const Field line = random_field({1, count}, !real, length);
    const Index lines = 17;
    const Field input = spread(line, lines);
    const Field expected = spread(expected_of(line, {}, transform), lines);
    on_every_target([&] {
      for (const ElementType precision : precisions) {
        // Lines with and without gaps take turns, so that every length and precision gets both.
        const bool gaps = (precision == ElementType::float32) == (direction == Direction::forward);
        const Indices order = gaps ? Indices{1, 0} : Indices{0, 1};
        Rig rig;
        Stage stage = transform_stage(Box::of_shape(input.shape),
                                      real ? precision : complex_type(precision), {transform});
        stage.sources = {rig.dense(stage.box, stage.element, order)};
        stage.destinations = {rig.dense(stage.steps[0].box, stage.steps[0].element, order)};
        ASSERT_LE(relative_error(rig.run(stage, input), expected), error_bound(precision, length))
            << detail::concat("length ", length, ", ", precision, ", order ", order);
      }
    });
  }
}

TEST(EveryLength, ComplexForward) { check_every_length(Kind::fft, Direction::forward); }
TEST(EveryLength, ComplexBackward) { check_every_length(Kind::fft, Direction::backward); }
TEST(EveryLength, RealForward) { check_every_length(Kind::rfft, Direction::forward); }
TEST(EveryLength, RealBackward) { check_every_length(Kind::rfft, Direction::backward); }

TEST(Stages, EveryKindAtShortLengths) { check_every_kind(Engine::weft); }

TEST(Stages, RandomTransformsOnRandomPieces) {
  on_every_target([] { check_random_stages(Engine::weft, 250); });
}

TEST(Stages, LongLines) {
  on_every_target([] {
    check_long_lines(Engine::weft, {521, 1001, 1024, 2 * 1031, 17 * 256, 6000});
  });
  check_long_lines(Engine::weft,
                   {1 << 15, 3 * 3 * 3 * 5 * 5 * 7 * 11, 131 * 1021, 1 << 19, 2 * 140'009});
}

Field run_dense(const Field& input, ElementType type, const Transform& transform) {
  Rig rig;
  Stage stage = transform_stage(Box::of_shape(input.shape), type, {transform});
  stage.sources = {rig.dense(stage.box, stage.element)};
  stage.destinations = {rig.dense(stage.steps[0].box, stage.steps[0].element)};
  return rig.run(stage, input);
}

TEST(Stages, PrimeLengthsOverflowNoEarlierThanTheirResults) {
  for (const auto& [lines, length] :
       {std::pair<Index, Index>{1, 100'003}, {16, 1009}, {16, 1019}}) {
    const long double value = 1e36L / length;
    const Field input{{lines, length}, std::vector<Exact>(lines * length, value)};
    Field expected{input.shape, std::vector<Exact>(lines * length)};
    for (Index line = 0; line < lines; ++line) expected[{line, 0}] = 1e36L;
    const Field found = run_dense(input, ElementType::complex64,
                                  whole_transform(1, Kind::fft, Direction::forward, length));
    EXPECT_LE(relative_error(found, expected), error_bound(ElementType::float32, length)) << length;
  }
}

TEST(Stages, TheMeanOfARealLineIsReal) {
  for (const Index length : {17, 19, 23, 47, 94, 323, 1019, 5003}) {
    for (const Index lines : {1, 16}) {
      Field found = run_dense(random_field({lines, length}, false, 7), ElementType::float64,
                              whole_transform(1, Kind::rfft, Direction::forward, length));
      EXPECT_EQ((found[{0, 0}].imag()), 0) << length;
    }
  }
}

TEST(Stages, OddRealLinesOfEveryMethod) {
  // Smooth, with small and large prime factors, and prime; the last is convolved as a matrix.
  for (const Index length : {3 * 35, 17 * 31, 3 * 7 * 139, 61 * 61, 5003, 45 * 225, 20'011}) {
    // A few waves have a known spectrum.
    Field line{{1, length}, std::vector<Exact>(length)};
    Field modes{{1, length / 2 + 1}, std::vector<Exact>(length / 2 + 1)};
    for (const Index k : {Index{0}, Index{1}, Index{2}, length / 7, length / 3 + 1, length / 2}) {
      const Exact weight = k == 0 ? Exact(0.75L) : std::polar(1.0L, 0.1L * k);
      modes.values[k] += weight * static_cast<long double>(length);
      for (Index j = 0; j < length; ++j) {
        const long double angle = 2 * std::numbers::pi_v<long double> * (j * k % length) / length;
        line.values[j] += (k == 0 ? 1 : 2) * (weight * std::polar(1.0L, angle)).real();
      }
    }
    Transform backward = whole_transform(1, Kind::rfft, Direction::backward, length);
    backward.scale = 1.0 / static_cast<double>(length);
    const Transform forward = whole_transform(1, Kind::rfft, Direction::forward, length);
    on_every_target([&] {
      for (const Index lines : {1, length < 5000 ? 17 : 2}) {
        for (const ElementType precision : precisions) {
          SCOPED_TRACE(detail::concat(lines, " of ", length, ", ", precision));
          const Field samples = spread(line, lines);
          Field spectra = spread(modes, lines);
          const double bound = error_bound(precision, length);
          EXPECT_LE(relative_error(run_dense(samples, precision, forward), spectra), bound);
          spectra.values[0].imag(static_cast<long double>(length));
          EXPECT_LE(relative_error(run_dense(spectra, complex_type(precision), backward), samples),
                    bound);
        }
      }
    });
  }
}

TEST(Stages, RoughLengthsOfSeveralPrimes) {
  on_every_target([] {
    for (const Index length : {17 * 19 * 23, 2 * 23 * 47, 19 * 101, 17 * 17 * 19}) {
      const Transform transform = whole_transform(1, Kind::fft, Direction::backward, length);
      Field line{{1, length}, std::vector<Exact>(length)};
      Field wave = line;
      line.values[length / 3 + 1] = 1;
      for (Index j = 0; j < length; ++j) {
        const Index step = j * (length / 3 + 1) % length;
        wave.values[j] = std::polar(1.0L, 2 * std::numbers::pi_v<long double> * step / length);
      }
      const Field found = run_dense(spread(line, 16), ElementType::complex128, transform);
      EXPECT_LE(relative_error(found, spread(wave, 16)), 2e-15) << length;
    }
  });
}

TEST(Stages, InPlace) {
  for (const Direction direction : directions) {
    const Box box = Box::of_shape({2, 48, 37});
    const std::vector transforms{whole_transform(2, Kind::fft, direction, 37),
                                 whole_transform(1, Kind::fft, direction, 48)};
    const Field input = random_field(box.extents(), true, 3);
    for (const auto& chosen :
         {transforms, std::vector{transforms[0]}, std::vector{transforms[1]}}) {
      Field expected = input;
      for (const Transform& transform : chosen) expected = expected_of(expected, box, transform);
      Rig rig;
      Stage stage = transform_stage(box, ElementType::complex128, chosen);
      stage.sources = stage.destinations = {rig.dense(box, stage.element)};
      EXPECT_LE(relative_error(rig.run(stage, input), expected), 2e-15);
    }
  }
}

void check_volumes(const Indices& shape, ElementType type, Direction direction, bool in_place) {
  std::vector<Transform> transforms;
  for (const int axis : {3, 2, 1}) {
    transforms.push_back(whole_transform(axis, Kind::fft, direction, shape[axis]));
  }
  transforms.front().scale = in_place ? 0.5 : 1;
  const Field input = random_field(shape, true, 6);
  Field expected = input;
  for (const Transform& transform : transforms) expected = expected_of(expected, {}, transform);
  on_every_target([&] {
    Rig rig;
    Stage stage = transform_stage(Box::of_shape(shape), type, transforms);
    stage.sources = {rig.dense(stage.box, type)};
    stage.destinations = in_place ? stage.sources : std::vector{rig.dense(stage.box, type)};
    EXPECT_LE(relative_error(rig.run(stage, input), expected), 2 * error_bound(type, 1))
        << detail::concat(shape, " of ", type, ", ", direction, in_place ? ", in place" : "");
  });
}

TEST(Stages, SmallVolumesWithRowsOfEveryWidth) {
  for (Index width = 1; width <= 42; ++width) {
    // Columns of one level or of two, in an odd or an even number of planes.
    const Indices shape{1, 5 + width % 2, width % 3 == 0 ? 35 : 7, width};
    for (const ElementType precision : precisions) {
      for (const bool in_place : {false, true}) {
        check_volumes(shape, complex_type(precision), directions[width / 2 % 2], in_place);
      }
    }
  }
}

void check_short_real_lines(Index length, Index lines, ElementType precision, Direction direction) {
  const bool forward = direction == Direction::forward;
  Transform transform = whole_transform(1, Kind::rfft, direction, length);
  transform.scale = 0.25;
  const Field input = random_field({lines, forward ? length : length / 2 + 1}, !forward, length);
  const Field expected = expected_of(input, {}, transform);
  for (const bool in_place : {false, true}) {
    Rig rig;
    Stage stage = transform_stage(Box::of_shape(input.shape),
                                  forward ? precision : complex_type(precision), {transform});
    const Box modes = Box::of_shape({lines, length / 2 + 1});
    const Piece spectrum = rig.dense(modes, complex_type(precision));
    Piece samples = rig.dense(Box::of_shape({lines, length}), precision);
    if (in_place) {
      samples.offset = spectrum.offset;
      samples.strides[0] = length + 2;
    }
    stage.sources = {forward ? samples : spectrum};
    stage.destinations = {forward ? spectrum : samples};
    EXPECT_LE(relative_error(rig.run(stage, input), expected), error_bound(precision, length))
        << detail::concat(lines, " of ", length, ", ", precision, ", ", direction, ", ", in_place);
  }
}

TEST(Stages, ShortRealLinesInAndOutOfPlace) {
  for (Index length = 8; length <= 64; length += 2) {
    for (const ElementType precision : precisions) {
      for (const Direction direction : directions) {
        for (const Index lines : {32, 43})
          check_short_real_lines(length, lines, precision, direction);
      }
    }
  }
}

TEST(Stages, ALineThatManyThreadsShare) {
  const Index length = 12'000;
  Field line{{1, length}, std::vector<Exact>(length)};
  Field wave = line;
  line.values[4001] = 1;
  for (Index j = 0; j < length; ++j) {
    wave.values[j] =
        std::polar(1.0L, -2 * std::numbers::pi_v<long double> * (j * 4001 % length) / length);
  }
  for (const int threads : {2, 5}) {
    Rig rig;
    rig.settings = {.threads = threads, .variant = 2};
    Stage stage = transform_stage(Box::of_shape(line.shape), ElementType::complex128,
                                  {whole_transform(1, Kind::fft, Direction::forward, length)});
    stage.sources = stage.destinations = {rig.dense(stage.box, stage.element)};
    EXPECT_LE(relative_error(rig.run(stage, line), wave), 2e-15) << rig.description;
    if (rig.description.ends_with("threads")) {
      EXPECT_NE(rig.description.find("four-step"), std::string::npos) << rig.description;
    }
  }
}

TEST(Stages, ALineOfNaNLeavesItsNeighboursAlone) {
  for (const Index length : {15, 16, 17}) {
    const Transform transform = whole_transform(1, Kind::rfft, Direction::forward, length);
    Field input = random_field({20, length}, false, 5);
    const Field expected = expected_of(input, {}, transform);
    input[{4, 3}] = std::numeric_limits<long double>::quiet_NaN();
    Field found = run_dense(input, ElementType::float64, transform);
    EXPECT_TRUE(std::isnan(found[{4, 0}].real()));
    for (Index k = 0; k <= length / 2; ++k) found[{4, k}] = expected[{4, k}];
    EXPECT_LE(relative_error(found, expected), 2e-15);
  }
}

}  // namespace
}  // namespace weft::test
