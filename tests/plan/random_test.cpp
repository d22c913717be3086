#include <gtest/gtest.h>

#include <cstdlib>
#include <functional>

#include "random_problem.hpp"
#include "support/world.hpp"
#include "weft/weft.hpp"

namespace weft::test {
namespace {

/// One end of a call.
struct End {
  Layout layout;
  ElementType type;
};

/// Runs `check(seed)` for the default seeds, or from `WEFT_TEST_SEED` on for `WEFT_TEST_SEEDS`.
/// A GPU compiles kernels for every case, so it takes fewer.
void for_each_seed(unsigned count, void (*check)(unsigned)) {
  const auto setting = [](const char* name, unsigned otherwise) {
    const char* text = std::getenv(name);
    return text != nullptr ? static_cast<unsigned>(std::stoul(text)) : otherwise;
  };
  const unsigned first = setting("WEFT_TEST_SEED", 1000 * world_size());
  const unsigned last =
      first + setting("WEFT_TEST_SEEDS", test_device() == Device::gpu ? 4 : count);
  for (unsigned seed = first; seed < last; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    check(seed);
  }
}

/// Truncation and short sums can cancel, which makes the rounding of the input loom larger.
double bound_for(const RandomProblem& problem, const Field& expected, bool general) {
  const double slack = expected.values.size() < 8 ? 8 : general ? 3 : 1;
  return slack * error_bound(problem.type, problem.shape);
}

void check_call(RandomProblem& problem, const PlanBase& plan, const End& from, const End& to,
                const Field& given, const Field& expected, double bound,
                const std::function<void(const Buffer&, const Buffer&)>& call) {
  const Indices& origin = problem.options.origin;
  const bool in_place = plan.in_place();
  const auto bytes = [&](const End& end) {
    return in_place ? plan.in_place_bytes() : end.layout.size() * size_of(end.type);
  };
  TestArray source(from.type, bytes(from), static_cast<int>(problem.draw(0, 1)));
  TestArray other(to.type, bytes(to), static_cast<int>(problem.draw(0, 1)));
  const TestArray& target = in_place ? source : other;
  source.write(given, from.layout, origin);
  const std::vector<char> before = source.contents();
  call(source.buffer(), target.buffer());
  EXPECT_LE(relative_error(target.squared_error(expected, to.layout, to.type, origin), expected),
            bound)
      << plan.report().text();
  EXPECT_TRUE(target.guards_intact());
  EXPECT_TRUE(source.guards_intact());
  EXPECT_TRUE(in_place || problem.options.overwrite_source || source.contents() == before)
      << "the source changed";
}

void check_transform(unsigned seed, bool general) {
  RandomProblem problem(seed, general);
  std::optional<Direction>& only = problem.options.direction;
  if (problem.chance(5)) only = static_cast<Direction>(problem.draw(0, 1));
  Plan plan(MPI_COMM_WORLD, problem.shape, problem.type, problem.options);
  const End physical{plan.input_layout(), problem.type};
  const End spectral{plan.output_layout(), problem.spectral_type()};
  if (only != Direction::backward) {
    const Field input = random_field(problem.physical_shape(), is_complex(physical.type), seed);
    const Field spectrum = problem.forward(input);
    check_call(problem, plan, physical, spectral, input, spectrum,
               bound_for(problem, spectrum, general),
               [&](const Buffer& from, const Buffer& to) { plan.forward(from, to); });
  }
  if (only == Direction::forward) return;
  // A random spectrum is not Hermitian, so this also shows what the inverse ignores.
  const Field modes = random_field(problem.spectral_shape(), is_complex(spectral.type), ~seed);
  const Field field = problem.backward(modes);
  check_call(problem, plan, spectral, physical, modes, field, bound_for(problem, field, general),
             [&](const Buffer& from, const Buffer& to) { plan.backward(from, to); });
}

void check_convolution(unsigned seed) {
  RandomProblem problem(seed, seed % 2 == 1);
  const bool mirrored = problem.chance(2);
  const ElementType near = mirrored ? problem.spectral_type() : problem.type;
  const Field input = random_field(mirrored ? problem.spectral_shape() : problem.physical_shape(),
                                   is_complex(near), seed);
  Field far = mirrored ? problem.backward(input) : problem.forward(input);
  const auto axis = static_cast<int>(problem.draw(0, problem.shape.size() - 1));
  MultiplyAxis ramp{axis, {}};
  while (std::ssize(ramp.factors) < far.shape[axis + 1]) {
    ramp.factors.emplace_back(1 + static_cast<double>(ramp.factors.size() % 8) / 8);
  }
  View<Exact>(far.values.data(), Layout::dense(Box::of_shape(far.shape)))
      .for_each_point([&](Exact& value, const Indices& point, Index) {
        value *= ramp.factors[point[axis + 1]].real();
      });
  const Field expected = mirrored ? problem.forward(far) : problem.backward(far);
  Convolution plan(MPI_COMM_WORLD, problem.shape, problem.type,
                   mirrored ? Domain::physical : Domain::spectral, {ramp}, problem.options);
  check_call(problem, plan, {plan.input_layout(), near}, {plan.output_layout(), near}, input,
             expected, 2 * bound_for(problem, expected, true),
             [&](const Buffer& from, const Buffer& to) { plan.execute(from, to); });
}

TEST(Random, FourierTransformsMatchTheOracle) {
  for_each_seed(60, [](unsigned seed) { check_transform(seed, false); });
}

TEST(Random, AllKindsAndLayoutsMatchTheOracle) {
  for_each_seed(60, [](unsigned seed) { check_transform(seed, true); });
}

TEST(Random, ConvolutionsMatchTheOracle) { for_each_seed(40, check_convolution); }

}  // namespace
}  // namespace weft::test
