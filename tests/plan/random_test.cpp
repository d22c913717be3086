#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <functional>
#include <thread>

#include "random_operations.hpp"
#include "support/limits.hpp"
#include "support/world.hpp"
#include "weft/weft.hpp"

namespace weft::test {
namespace {

/// The arrays of one side of a call: one, or one for each batch entry.
class SideArrays {
 public:
  SideArrays(const SideInfo& side, std::size_t bytes, ElementType widest, Index shift)
      : separate_(side.separate) {
    for (Index entry = 0; entry < (separate_ ? side.layout.batch : 1); ++entry) {
      buffers_.push_back(arrays_.emplace_back(widest, bytes, static_cast<int>(shift)).buffer());
    }
  }

  Buffer buffer() const { return separate_ ? Buffer(buffers_) : buffers_.front(); }

  /// Calls `visit(array, layout)` for each, as an array of `side`.
  template <class Visit>
  void for_each(const SideInfo& side, const Visit& visit) {
    Layout layout = side.layout;
    if (separate_) layout.batch = 1;
    for (TestArray& array : arrays_) {
      visit(array, layout);
      ++layout.first_batch;
    }
  }

  std::vector<std::vector<char>> contents() const {
    std::vector<std::vector<char>> all;
    all.reserve(arrays_.size());
    for (const TestArray& array : arrays_) all.push_back(array.contents());
    return all;
  }

 private:
  bool separate_;
  std::vector<TestArray> arrays_;
  std::vector<Buffer> buffers_;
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

/// For some problems narrows the exchange, and for some sets a workspace limit near the least.
template <class Make>
auto make_sparing(RandomProblem& problem, const Make& make) {
  Options& options = problem.options;
  if (problem.chance(5)) {
    options.exchange_precision = static_cast<ExchangePrecision>(problem.draw(1, 2));
  }
  if (!problem.chance(3)) return make();
  const Tuning tuning = std::exchange(options.tuning, {});
  const std::size_t least = least_limit([&](std::size_t limit) {
    options.workspace_limit = limit;
    make();
  });
  options.workspace_limit = least + least * problem.draw(0, 4) / 2;
  options.tuning = tuning;
  return make();
}

Plan make_plan(RandomProblem& problem) {
  return make_sparing(
      problem, [&] { return Plan(MPI_COMM_WORLD, problem.shape, problem.type, problem.options); });
}

/// What a narrow exchange may add to a bound that leaves as much room as this one.
double with_narrowing(const RandomProblem& problem, double bound) {
  const ExchangePrecision precision = problem.options.exchange_precision;
  if (precision == ExchangePrecision::full) return bound;
  const double error = precision == ExchangePrecision::single ? 6e-8 : 2e-4;
  return bound + error * bound / error_bound(problem.type, problem.shape);
}

/// Makes a call whole or in halves, and may delay a rank before or within it.
template <class Whole, class Start>
void call_somehow(RandomProblem& problem, PlanBase& plan, const Whole& whole, const Start& start) {
  const auto dawdle = [&] {
    if (problem.draw(0, Index{3} * world_size()) != world_rank()) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  };
  dawdle();
  if (!problem.chance(3)) return whole();
  start();
  for (Index left = problem.draw(0, 4); left > 0; --left) {
    dawdle();
    plan.progress();
  }
  plan.finish();
}

void check_call(RandomProblem& problem, const PlanBase& plan, Direction direction,
                const Field& given, const Field& expected, double bound,
                const std::function<void(const Buffer&, const Buffer&)>& call) {
  const Indices& origin = problem.options.origin;
  const SideInfo from = plan.source(direction);
  const SideInfo to = plan.destination(direction);
  const bool in_place = plan.in_place();
  const auto arrays_of = [&](const SideInfo& side) {
    return SideArrays(side, in_place ? plan.in_place_bytes() : side.bytes,
                      in_place ? problem.type : side.element.type, problem.draw(0, 1));
  };
  SideArrays source = arrays_of(from);
  SideArrays other = arrays_of(to);
  SideArrays& target = in_place ? source : other;
  source.for_each(from, [&](TestArray& array, const Layout& layout) {
    array.write(given, layout, origin, from.element.type);
  });
  const auto before = source.contents();
  call(source.buffer(), target.buffer());
  long double squared_error = 0;
  target.for_each(to, [&](const TestArray& array, const Layout& layout) {
    squared_error += array.squared_error(expected, layout, to.element.type, origin);
    EXPECT_TRUE(array.guards_intact());
  });
  EXPECT_LE(relative_error(squared_error, expected), with_narrowing(problem, bound))
      << plan.report().text();
  const std::size_t limit = problem.options.workspace_limit;
  EXPECT_TRUE(limit == 0 || plan.workspace_bytes() <= limit);
  source.for_each(
      from, [](const TestArray& array, const Layout&) { EXPECT_TRUE(array.guards_intact()); });
  EXPECT_TRUE(in_place || problem.options.overwrite_source || source.contents() == before)
      << "the source changed";
}

void check_direction(RandomProblem& problem, Plan& plan, Direction direction, const Field& given,
                     const Field& expected, double bound) {
  check_call(
      problem, plan, direction, given, expected, bound, [&](const Buffer& from, const Buffer& to) {
        call_somehow(
            problem, plan,
            [&] {
              direction == Direction::forward ? plan.forward(from, to) : plan.backward(from, to);
            },
            [&] { plan.start(direction, from, to); });
      });
}

void check_transform(unsigned seed, bool general) {
  RandomProblem problem(seed, general);
  std::optional<Direction>& only = problem.options.direction;
  if (problem.chance(5)) only = static_cast<Direction>(problem.draw(0, 1));
  Plan plan = make_plan(problem);
  const Layouts told = plan_layouts(MPI_COMM_WORLD, problem.shape, problem.type, problem.options);
  EXPECT_TRUE(told.input.matches(plan.input_layout()) && told.output.matches(plan.output_layout()));
  EXPECT_EQ(told.in_place_bytes, plan.in_place_bytes());
  if (only != Direction::backward) {
    const Field input = random_field(problem.physical_shape(), is_complex(problem.type), seed);
    const Field spectrum = problem.forward(input);
    check_direction(problem, plan, Direction::forward, input, spectrum,
                    bound_for(problem, spectrum, general));
  }
  if (only == Direction::forward) return;
  // A random spectrum is not Hermitian, so this also shows what the inverse ignores.
  const Field modes =
      random_field(problem.spectral_shape(), is_complex(problem.spectral_type()), ~seed);
  const Field field = problem.backward(modes);
  check_direction(problem, plan, Direction::backward, modes, field,
                  bound_for(problem, field, general));
}

void check_large_transform(unsigned seed) {
  RandomProblem problem(seed, false, true);
  problem.options.norm = Norm::none;
  Plan plan = make_plan(problem);
  const auto halved = std::ranges::find(plan.kinds(), Kind::rfft) - plan.kinds().begin();
  auto [field, spectrum] = waves_and_spikes(
      problem.physical_shape(), is_complex(problem.type) ? -1 : static_cast<int>(halved) + 1, seed);
  const double bound = 2 * error_bound(problem.type, problem.shape);
  check_direction(problem, plan, Direction::forward, field, spectrum, bound);
  const auto points = static_cast<long double>(problem.shape.product());
  for (Exact& value : field.values) value *= points;
  check_direction(problem, plan, Direction::backward, spectrum, field, bound);
}

void draw_tuning_and_separate_arrays(RandomProblem& problem) {
  Options& options = problem.options;
  if (problem.chance(3)) {
    options.tuning = {.effort = problem.chance(4) ? Effort::patient : Effort::measure,
                      .warmup_runs = 0,
                      .timed_runs = 1,
                      .kernel_candidates = 2};
  }
  options.input.separate = problem.chance(3);
  options.output.separate = options.in_place ? options.input.separate : problem.chance(3);
  for (Placement* side : {&options.input, &options.output}) {
    if (side->separate) side->batch_stride = 0;
  }
}

/// Moves the plan to a workspace that another plan has used, or to the caller's own memory.
std::shared_ptr<void> draw_workspace(RandomProblem& problem, Plan& plan, Plan& other) {
  // Some transports take only memory that was made for them.
  if (problem.options.workspace_limit > 0 || std::getenv("WEFT_TRANSPORT") != nullptr)
    return nullptr;
  if (problem.chance(4)) {
    auto memory = allocate(plan.buffer_workspace_bytes(), test_device());
    plan.set_workspace(Workspace::wrap(memory.get(), plan.buffer_workspace_bytes(), test_device()));
    return memory;
  }
  if (problem.chance(2)) return nullptr;
  const Workspace shared(MPI_COMM_WORLD, std::max(plan.workspace_bytes(), other.workspace_bytes()),
                         test_device());
  plan.set_workspace(shared);
  other.set_workspace(shared);
  return nullptr;
}

void check_operations(unsigned seed) {
  RandomProblem problem(seed, seed % 2 == 1);
  draw_tuning_and_separate_arrays(problem);
  std::array loads{RandomOperations(problem, true, false), RandomOperations(problem, false, false)};
  std::array stores{RandomOperations(problem, false, true), RandomOperations(problem, true, true)};
  problem.options.forward = {loads[0].list, stores[0].list};
  problem.options.backward = {loads[1].list, stores[1].list};
  Plan plan = make_plan(problem);
  ComplexPlan<float> other(MPI_COMM_WORLD, {9, 7}, on_test_device());
  const auto memory = draw_workspace(problem, plan, other);
  for (const Direction direction : {Direction::forward, Direction::backward}) {
    const auto ones = other.make_input();
    ones.fill([](Index, Index) { return 1.0F; });
    other.forward(ones, other.make_output());

    const bool forward = direction == Direction::forward;
    RandomOperations& load = loads[forward ? 0 : 1];
    RandomOperations& store = stores[forward ? 0 : 1];
    load.lay_out(plan.source(direction).layout);
    store.lay_out(plan.destination(direction).layout);
    const Field given = random_field(forward ? problem.physical_shape() : problem.spectral_shape(),
                                     is_complex(plan.source(direction).element.type), seed);
    const Field loaded = load.applied(given);
    const Field expected =
        store.applied(forward ? problem.forward(loaded) : problem.backward(loaded));
    check_direction(problem, plan, direction, given, expected,
                    3 * bound_for(problem, expected, true));
  }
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
  Convolution plan = make_sparing(problem, [&] {
    return Convolution(MPI_COMM_WORLD, problem.shape, problem.type,
                       mirrored ? Domain::physical : Domain::spectral, {ramp}, problem.options);
  });
  check_call(problem, plan, Direction::forward, input, expected,
             2 * bound_for(problem, expected, true), [&](const Buffer& from, const Buffer& to) {
               call_somehow(
                   problem, plan, [&] { plan.execute(from, to); }, [&] { plan.start(from, to); });
             });
}

TEST(Random, FourierTransformsMatchTheOracle) {
  for_each_seed(60, [](unsigned seed) { check_transform(seed, false); });
}

TEST(Random, AllKindsAndLayoutsMatchTheOracle) {
  for_each_seed(60, [](unsigned seed) { check_transform(seed, true); });
}

TEST(Random, OperationsTuningAndWorkspacesMatchTheOracle) { for_each_seed(30, check_operations); }

TEST(Random, LargeTransformsMatchAClosedForm) {
  if (world_size() > 3) GTEST_SKIP() << "every rank holds the whole array";
  for_each_seed(2, check_large_transform);
}

TEST(Random, ConvolutionsMatchTheOracle) { for_each_seed(40, check_convolution); }

}  // namespace
}  // namespace weft::test
