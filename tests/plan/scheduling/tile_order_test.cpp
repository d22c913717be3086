// Arrays that are large enough for their transposes to lie in tile order.

#include "plan/helpers.hpp"

namespace weft::test {
namespace {

const Indices shapes[] = {{147, 146, 100}, {1030, 301}};

Indices some_mode(const Indices& shape) {
  Indices mode;
  for (const Index length : shape) mode.push_back(length / 3 + 1);
  return mode;
}

TEST(TileOrder, AWaveGoesThereAndBackByEveryTransport) {
  for (const Indices& shape : shapes) {
    for (const Transport transport : {Transport::automatic, Transport::p2p, Transport::pipelined}) {
      SCOPED_TRACE(to_string(shape) + " by " + name_of(transport));
      const int threads = transport == Transport::p2p ? 3 : 1;
      ComplexPlan<double> plan(MPI_COMM_WORLD, shape, {.threads = threads, .transport = transport});
      expect_wave_becomes_spike(plan, some_mode(shape));
      auto field = plan.make_input();
      auto spectrum = plan.make_output();
      set(spectrum, spike(some_mode(shape), 1));
      plan.backward(spectrum, field);
      EXPECT_LT(deviation(field, wave(shape, some_mode(shape))), 1e-14);
      if (transport != Transport::automatic) continue;
      EXPECT_LE(plan.workspace_bytes(), 1.1 * plan.report().largest_stage_bytes);
    }
  }
}

TEST(TileOrder, AConvolutionOfABatchReturnsThroughTheSameTiles) {
  for (const Indices& shape : {Indices{105, 104, 100}, Indices{1024, 256}}) {
    Convolution plan(MPI_COMM_WORLD, shape, ElementType::complex128, Domain::spectral, {Scale{3}},
                     {.norm = Norm::backward, .batch = 2});
    std::vector<Complex> input(plan.input_layout().size());
    std::vector<Complex> output(plan.output_layout().size());
    const Pattern given = [one = wave(shape, some_mode(shape))](const Indices& at, Index entry) {
      return one(at, 0) * (entry == 0 ? 1.0 : -0.5);
    };
    set(View<Complex>(input.data(), plan.input_layout()), given);
    plan.execute(input, output);
    EXPECT_LT(deviation(View<Complex>(output.data(), plan.output_layout()),
                        [&](const Indices& at, Index entry) { return 3.0 * given(at, entry); }),
              1e-13);
  }
}

}  // namespace
}  // namespace weft::test
