#include "device/cuda/streams.hpp"

#include <chrono>
#include <thread>

#include "device/library.hpp"
#include "routes.hpp"

namespace weft::test {
namespace {

using Spectrum = Array<std::complex<double>>;

/// Holds the stream back for 100 ms, and not the host.
void queue_delay(Stream stream) {
  decltype(&cuLaunchHostFunc) launch = nullptr;
  detail::Library({"libcuda.so.1"}).bind(launch, "cuLaunchHostFunc");
  const auto sleep = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(100)); };
  ASSERT_EQ(launch(detail::cuda_stream(stream), sleep, nullptr), CUDA_SUCCESS);
}

template <class T>
void queue_copy(const Array<T>& to, const Array<T>& from, Stream stream) {
  if (from.size() == 0) return;
  WEFT_CUDA(cuMemcpyAsync, detail::device_address(to.data()), detail::device_address(from.data()),
            from.size() * sizeof(T), detail::cuda_stream(stream));
}

const RealCase& cube() {
  static const RealCase exact({16, 16, 16});
  return exact;
}

TEST_P(OnEachRoute, KeepsTheOrderOfTheStream) {
  RealPlan<double> plan(MPI_COMM_WORLD, {16, 16, 16}, options());
  const auto stream = detail::make_side_stream();
  const auto values = plan.make_input();
  const auto input = plan.make_input();
  const auto output = plan.make_output();
  const auto kept = plan.make_output();
  // The first call may load kernels, which waits for the GPU.
  plan.forward(input, output);
  cube().fill(values);

  queue_delay(stream.get());
  queue_copy(input, values, stream.get());
  plan.forward(input, output, {.stream = stream.get()});
  queue_copy(kept, output, stream.get());
  synchronize(stream.get());
  cube().expect_spectrum(kept);
}

// The calls take turns on two streams, on which one rank after another falls behind. In the end
// each rank drops its plan while others are still at work.
TEST_P(OnEachRoute, RunsFiftyTimesWithoutWaiting) {
  const std::array streams{detail::make_side_stream(), detail::make_side_stream()};
  std::vector<Array<double>> inputs;
  std::vector<Spectrum> outputs;
  {
    RealPlan<double> plan(MPI_COMM_WORLD, {16, 16, 16}, options());
    for (int call = 0; call < 50; ++call) {
      cube().fill(inputs.emplace_back(plan.make_input()), call + 1);
      outputs.push_back(plan.make_output());
    }
    for (int call = 0; call < 50; ++call) {
      Stream stream = streams[call % 2].get();
      if (call % 23 == 3 && call % world_size() == world_rank()) queue_delay(stream);
      plan.forward(inputs[call], outputs[call], {.stream = stream});
    }
  }
  for (const auto& stream : streams) synchronize(stream.get());
  for (int call = 0; call < 50; ++call) cube().expect_spectrum(outputs[call], call + 1);
}

TEST_F(OnGpu, RefusesToCaptureSeveralRanks) {
  RealPlan<double> plan(MPI_COMM_WORLD, {16, 16, 16}, {.device = Device::gpu});
  auto u = plan.make_input();
  auto spectrum = plan.make_output();
  const auto owner = detail::make_side_stream();
  CUstream stream = detail::cuda_stream(owner.get());
  const auto run = [&] { plan.forward(u, spectrum, {.stream = stream}); };
  if (world_rank() == 1) WEFT_CUDA(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
  EXPECT_PRED2(contains, error_of(run), "rank 1: only a plan of one rank");
  if (world_rank() == 1) {
    CUgraph graph = nullptr;
    WEFT_CUDA(cuStreamEndCapture, stream, &graph);
    WEFT_CUDA(cuGraphDestroy, graph);
  }
  EXPECT_EQ(error_of(run), "no error");
}

}  // namespace
}  // namespace weft::test
