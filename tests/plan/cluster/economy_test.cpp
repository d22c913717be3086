#include "comm/helpers.hpp"
#include "plan/exchange/samples.hpp"
#include "plan/helpers.hpp"
#include "support/limits.hpp"
#include "support/variable.hpp"

// Plans that spare memory, and plans that spare the network.

namespace weft::test {
namespace {

TEST(WorkspaceLimit, OfASixthOfTheArrayHoldsOnSlabsAndPencils) {
  for (const Indices& shape : {Indices{48, 40, 96}, Indices{61, 57, 67}, Indices{400, 437}}) {
    for (const int variant : {0, 1, 2, 3, 4, 5, 6, 7}) {
      if (shape.size() == 2 && variant % 2 == 1) continue;
      const std::size_t limit = shape.product() * sizeof(Complex) / world_size() / 6;
      ComplexPlan<double> plan(
          MPI_COMM_WORLD, shape,
          {.in_place = variant / 2 % 2 == 0,
           .output_layout = variant < 4 ? OutputLayout::transposed : OutputLayout::like_input,
           .grid = variant % 2 == 0 ? Indices{world_size()} : Indices{world_size() / 2, 2},
           .transport = host_transports[variant % host_transports.size()],
           .workspace_limit = limit});
      SCOPED_TRACE(plan.report().text());
      EXPECT_LE(plan.workspace_bytes(), limit);
      EXPECT_TRUE(mentions(plan.report().text(), "rounds within the caller's array"));
      const Indices k = Indices::filled(shape.size(), 7);
      const auto points = static_cast<double>(shape.product());
      const auto field = plan.make_input();
      const auto other = plan.make_output();
      const View<Complex> spectrum =
          plan.output_view(plan.in_place() ? field.data() : other.data());
      set(field, wave(shape, k));
      plan.forward(field, spectrum);
      EXPECT_LT(deviation(spectrum, spike(k, points)), 2e-15 * points);
      set(spectrum, spike(k, 1));
      plan.backward(spectrum, field);
      EXPECT_LT(deviation(field, wave(shape, k)), 1e-14);
    }
  }
}

TEST(WorkspaceLimit, HoldsForATransposeBetweenAnyOrders) {
  const Indices shape{61, 47, 53};
  const Indices grid{world_size() / 2, 2};
  const auto ramp = [](Index i, Index j, Index k) { return 10000 * i + 100 * j + k; };
  const std::size_t limit = shape.product() * sizeof(Index) / world_size() / 6;
  for (const int axis : {0, 1, 2}) {
    TypedRedistribution<Index> plan(MPI_COMM_WORLD, Box::of_shape(shape),
                                    pencil(shape, grid, axis, world_rank(), axis > 0),
                                    pencil(shape, grid, (axis + 1) % 3, world_rank(), axis != 1),
                                    {.in_place = true, .workspace_limit = limit});
    EXPECT_LE(plan.workspace_bytes(), limit);
    const auto data = plan.make_input();
    data.fill(ramp);
    plan.forward_in_place(data);
    int wrong = 0;
    View<Index>(data.data(), plan.output_layout())
        .for_each([&](Index value, Index i, Index j, Index k) {
          wrong += value != ramp(i, j, k) ? 1 : 0;
        });
    EXPECT_EQ(wrong, 0);
  }
}

TEST(WorkspaceLimit, IsRefusedWithTheLeastThatCanBeMet) {
  const auto make = [](std::size_t limit) {
    return ComplexPlan<double>(MPI_COMM_WORLD, {20, 16, 22}, {.workspace_limit = limit});
  };
  const std::size_t least = least_limit(make);
  EXPECT_LT(least, make(0).workspace_bytes() / 8);
  EXPECT_REFUSED(make(least - 1), "the least that can is " + std::to_string(least));
  ComplexPlan<double> plan = make(least);
  expect_wave_becomes_spike(plan, {1, 2, 3});
  EXPECT_FALSE(mentions(make(1 << 30).report().text(), "rounds"));
  {
    const ScopedVariable variable("WEFT_WORKSPACE_LIMIT", "8KiB");
    EXPECT_LE(make(0).workspace_bytes(), 8192U);
  }
  const ScopedVariable variable("WEFT_WORKSPACE_LIMIT", "much");
  EXPECT_REFUSED(make(0), "WEFT_WORKSPACE_LIMIT: 'much' is no size");
}

TEST(Sizes, HaveBinaryAndDecimalUnits) {
  EXPECT_EQ(parse_bytes("4096"), 4096U);
  EXPECT_EQ(parse_bytes("16MiB"), 16U << 20);
  EXPECT_EQ(parse_bytes("2k"), 2048U);
  EXPECT_EQ(parse_bytes("1.5 GB"), 1500000000U);
  for (const char* text : {"", "-1", "MiB", "1e3", "1..2", "3 MiBs", "9999999999TiB"}) {
    EXPECT_REFUSED(parse_bytes(text), "is no size");
  }
}

/// The largest relative L2 error of a batch whose entries have these magnitudes.
template <class Real>
double narrow_error(ExchangePrecision precision, const std::vector<double>& magnitudes) {
  const Indices shape{12, 9, 11};
  Options options{.norm = Norm::ortho,
                  .batch = std::ssize(magnitudes),
                  .grid = {world_size()},
                  .transport = Transport::p2p};
  ComplexPlan<Real> exact(MPI_COMM_WORLD, shape, options);
  options.exchange_precision = precision;
  ComplexPlan<Real> narrow(MPI_COMM_WORLD, shape, options);
  const double ratio = static_cast<double>(narrow.report().programs[0].bytes_to_peers) /
                       static_cast<double>(exact.report().programs[0].bytes_to_peers);
  EXPECT_NEAR(ratio, (precision == ExchangePrecision::single ? 4.0 : 2.0) / sizeof(Real), 0.04);
  EXPECT_TRUE(mentions(narrow.report().text(), "relative L2 error of at most"));
  const auto field = exact.make_input();
  const auto wanted = exact.make_output();
  const auto found = exact.make_output();
  set(field, [&](const Indices& point, Index entry) {
    return std::polar(magnitudes[entry], static_cast<double>(fingerprint(point, entry) >> 40));
  });
  exact.forward(field, wanted);
  narrow.forward(field, found);
  std::vector<double> errors(magnitudes.size());
  found.for_each_point([&](std::complex<Real> value, const Indices& point, Index entry) {
    const Complex off =
        Complex(value) - Complex(wanted.data()[wanted.layout().offset(point, entry)]);
    errors[entry] += std::norm(off / magnitudes[entry]) / static_cast<double>(shape.product());
  });
  MPI_Allreduce(MPI_IN_PLACE, errors.data(), static_cast<int>(errors.size()), MPI_DOUBLE, MPI_SUM,
                MPI_COMM_WORLD);
  EXPECT_TRUE(std::ranges::all_of(errors, [](double error) { return error > 0; }));
  return std::sqrt(std::ranges::max(errors));
}

TEST(ExchangePrecision, KeepsLargeAndTinyValues) {
  EXPECT_LT(narrow_error<double>(ExchangePrecision::single, {1e300, 1e-300, 1}), 6e-8);
  EXPECT_LT(narrow_error<double>(ExchangePrecision::half, {1e300, 1e-300, 1}), 4e-5);
  EXPECT_LT(narrow_error<float>(ExchangePrecision::half, {1e34, 1e-30, 1}), 4e-5);
}

TEST(ExchangePrecision, PassesOnWhatIsNotFiniteInItsOwnEntry) {
  const ScopedVariable variable("WEFT_EXCHANGE_PRECISION", "half");
  ComplexPlan<float> plan(MPI_COMM_WORLD, {8, 8},
                          {.batch = 2, .grid = {world_size()}, .transport = Transport::alltoall});
  const auto field = plan.make_input();
  const auto spectrum = plan.make_output();
  set(field,
      [](const Indices& point, Index entry) { return entry == 0 && point[0] == 0 ? NAN : 0; });
  plan.forward(field, spectrum);
  spectrum.for_each_point([](std::complex<float> value, const Indices&, Index entry) {
    EXPECT_TRUE(entry == 0 ? std::isnan(std::norm(value)) : value == 0.0F);
  });
}

}  // namespace
}  // namespace weft::test
