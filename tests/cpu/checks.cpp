#include "cpu/checks.hpp"

#include <gtest/gtest.h>

#include <numbers>
#include <set>

#include "base/fail.hpp"
#include "cpu/rig.hpp"

namespace weft::test {
namespace {

constexpr Kind kinds[] = {Kind::fft,  Kind::rfft, Kind::dct1, Kind::dct2, Kind::dct3,
                          Kind::dct4, Kind::dst1, Kind::dst2, Kind::dst3, Kind::dst4,
                          Kind::r2hc, Kind::hc2r, Kind::dht};

bool is_fourier(Kind kind) { return kind == Kind::fft || kind == Kind::rfft; }

Index input_count(const Transform& transform) {
  if (transform.direction == Direction::forward) return transform.samples;
  return transform.kind == Kind::rfft ? transform.modes / 2 + 1 : transform.modes;
}

bool needs_complex(const Transform& transform) {
  return transform.kind == Kind::fft ||
         (transform.kind == Kind::rfft && transform.direction == Direction::backward);
}

}  // namespace

void check_stage(Rig& rig, Box box, ElementType type, const std::vector<Transform>& transforms,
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
  Transform transform = whole_transform(axis, kinds[rig.below(rig.below(2) == 0 ? 2 : 13)],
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

namespace {

/// Result k of a line that is zero except at the `spikes`.
Exact sparse_result(const Transform& transform, const Field& line, const std::set<Index>& spikes,
                    Index k) {
  const Index n = transform.length;
  const bool forward = transform.direction == Direction::forward;
  const auto root = [](Index step, Index period) {
    return std::polar(1.0L, -2 * std::numbers::pi_v<long double> * (step % period) / period);
  };
  Exact sum = 0;
  for (const Index j : spikes) {
    const Exact x = line.values[j];
    if (transform.kind == Kind::dct2) {
      sum += 2.0L * x * root((2 * j + 1) * k, 4 * n).real();
    } else if (forward) {
      sum += x * root(j * k, n);
    } else if (transform.kind == Kind::fft) {
      sum += x * std::conj(root(j * k, n));
    } else {
      sum += (j == 0 || 2 * j == n ? 1 : 2) * (x * std::conj(root(j * k, n))).real();
    }
  }
  return sum;
}

void check_long_line(Rig& rig, const Transform& transform, ElementType real) {
  const Box box = Box::of_shape({1, input_count(transform)});
  const bool complex = needs_complex(transform);
  Field line{box.extents(), std::vector<Exact>(box.count())};
  std::set<Index> spikes{0, box.count() - 1};
  while (spikes.size() < 40) spikes.insert(rig.below(box.count()));
  for (const Index j : spikes)
    line.values[j] = Exact(rig.below(99) - 49, complex ? rig.below(9) : 0);
  Stage stage = transform_stage(box, complex ? complex_type(real) : real, {transform});
  stage.sources = rig.tiling(box, stage.element, static_cast<int>(rig.below(3)));
  stage.destinations = {rig.scattered(stage.steps[0].box, stage.steps[0].element)};
  const Field results = rig.run(stage, line);
  const Index count = std::ssize(results.values);
  Field found;
  Field expected;
  for (Index sample = 0; sample < 200; ++sample) {
    const Index k = sample < 3 ? sample * (count - 1) / 2 : rig.below(count);
    found.values.push_back(results.values[k]);
    expected.values.push_back(sparse_result(transform, line, spikes, k));
  }
  EXPECT_LE(relative_error(found, expected), error_bound(real, transform.length)) << detail::concat(
      transform.direction, " ", transform.kind, " of ", transform.length, ", ", real);
}

}  // namespace

void check_long_lines(Engine engine, const Indices& lengths) {
  for (const Index length : lengths) {
    for (int choice = 0; choice < 5; ++choice) {
      Rig rig(length + choice);
      rig.engine = engine;
      rig.settings.threads = 1 + static_cast<int>(rig.below(3));
      const Kind kind = choice < 2 ? Kind::fft : choice < 4 ? Kind::rfft : Kind::dct2;
      check_long_line(rig, whole_transform(1, kind, static_cast<Direction>(choice % 2), length),
                      static_cast<ElementType>(rig.below(2)));
    }
  }
}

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
        check_stage(rig, Box::of_shape({19, 1}), complex ? complex_type(real) : real, {transform},
                    0);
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
    check_stage(rig, box, type, transforms, static_cast<int>(rig.below(2) * rig.below(6)));
  }
}

}  // namespace weft::test
