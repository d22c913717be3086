#include "cpu/checks.hpp"

#include <gtest/gtest.h>

#include "cpu/rig.hpp"
#include "geometry/fail.hpp"

namespace weft::test {
namespace {

constexpr Kind kinds[] = {Kind::fft,  Kind::rfft, Kind::dct1, Kind::dct2, Kind::dct3,
                          Kind::dct4, Kind::dst1, Kind::dst2, Kind::dst3, Kind::dst4};

bool is_fourier(Kind kind) { return kind == Kind::fft || kind == Kind::rfft; }

Index input_count(const Transform& transform) {
  if (transform.direction == Direction::forward) return transform.samples;
  return transform.kind == Kind::rfft ? transform.modes / 2 + 1 : transform.modes;
}

bool needs_complex(const Transform& transform) {
  return transform.kind == Kind::fft ||
         (transform.kind == Kind::rfft && transform.direction == Direction::backward);
}

void check(Rig& rig, Box box, ElementType type, const std::vector<Transform>& transforms,
           int cuts) {
  std::string text;
  for (const Transform& t : transforms) {
    box.lower[t.axis] = 0;
    box.upper[t.axis] = input_count(t);
    text += detail::concat(t.direction, " ", t.kind, " of ", t.length, " (", t.samples, ", ",
                           t.modes, ") along ", t.axis, ", ");
  }
  SCOPED_TRACE(text + detail::concat(type, " on ", box));
  Stage stage = transform_stage(box, type, transforms);
  stage.sources = rig.tiling(box, type, cuts);
  stage.destinations = rig.tiling(stage.steps.back().box, stage.steps.back().element, cuts);
  const Field input = random_field(box.extents(), is_complex(type), rig.below(1000));
  Field expected = input;
  for (const Transform& transform : transforms) expected = expected_of(expected, box, transform);
  EXPECT_LE(relative_error(rig.run(stage, input), expected), 2 * error_bound(type, 1));
}

Transform random_transform(Rig& rig, int axis, ElementType type, Index longest) {
  constexpr Index favourites[] = {16, 24, 32, 36, 40, 48, 64, 96, 128, 180, 256};
  const Index favourite = favourites[rig.below(std::ssize(favourites))];
  const Index length =
      rig.below(2) == 0 && favourite <= longest ? favourite : 2 + rig.below(longest);
  Transform transform = whole_transform(axis, kinds[rig.below(rig.below(2) == 0 ? 2 : 10)],
                                        static_cast<Direction>(rig.below(2)), length);
  if (is_fourier(transform.kind) && !is_complex(type)) {
    transform.kind = Kind::rfft;
    transform.direction = Direction::forward;
  } else if (transform.kind == Kind::rfft && transform.direction == Direction::forward) {
    transform.kind = Kind::fft;
  }
  if (rig.below(4) == 0) transform.samples -= rig.below(length / 2 + 1);
  if (rig.below(4) == 0) transform.modes -= rig.below(length / 2 + 1);
  if (rig.below(2) == 0) transform.scale = 0.375;
  transform.orthogonal = !is_fourier(transform.kind) && rig.below(2) == 0;
  return transform;
}

}  // namespace

void check_every_kind(Engine engine) {
  for (const Kind kind : kinds) {
    for (Index length = kind == Kind::dct1 ? 2 : 1; length <= 20; ++length) {
      for (int choice = 0; choice < 8; ++choice) {
        Rig rig(8 * length + choice);
        rig.engine = engine;
        Transform transform = whole_transform(1, kind, static_cast<Direction>(choice % 2), length);
        transform.orthogonal = !is_fourier(kind) && choice / 2 % 2 == 1;
        const ElementType real = choice < 4 ? ElementType::float32 : ElementType::float64;
        const bool complex = is_fourier(kind) ? needs_complex(transform) : rig.below(2) == 0;
        check(rig, Box::of_shape({19, 1}), complex ? complex_type(real) : real, {transform}, 0);
      }
    }
  }
}

void check_random_stages(Engine engine, int count) {
  for (int seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Rig rig(seed);
    rig.engine = engine;
    rig.settings = {.threads = 1 + static_cast<int>(rig.below(4)), .variant = seed};
    const int dimensions = 1 + static_cast<int>(rig.below(3));
    const Index longest = dimensions == 1 ? 300 : dimensions == 2 ? 64 : 24;
    Box box{{rig.below(3)}, {3 + rig.below(dimensions == 1 ? 40 : 2)}};
    for (int axis = 1; axis <= dimensions; ++axis) {
      box.lower.push_back(rig.below(5));
      box.upper.push_back(5 + rig.below(longest));
    }
    const auto type = static_cast<ElementType>(rig.below(4));
    std::vector<Transform> transforms;
    const Index first = rig.below(dimensions);
    for (Index i = 0, steps = 1 + rig.below(dimensions); i < steps; ++i) {
      const Stage so_far = transform_stage(box, type, transforms);
      const ElementType current = i == 0 ? type : so_far.steps.back().element.type;
      transforms.push_back(random_transform(rig, 1 + (first + i) % dimensions, current, longest));
    }
    Transform& last = transforms.back();
    if (std::ssize(transforms) < dimensions && last.kind == Kind::fft && rig.below(2) == 0) {
      last.twiddle_axis = last.axis % dimensions + 1;
      last.twiddle_length = 1 + rig.below(5000);
    }
    check(rig, box, type, transforms, static_cast<int>(rig.below(2) * rig.below(6)));
  }
}

}  // namespace weft::test
