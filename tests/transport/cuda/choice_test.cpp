#include "routes.hpp"
#include "transport/cuda/nvshmem_world.hpp"

namespace weft::test {
namespace {

Report run_once(const Options& options) {
  const RealCase exact({7, 2, 10});
  RealPlan<double> plan(MPI_COMM_WORLD, {7, 2, 10}, options);
  const auto input = plan.make_input();
  const auto output = plan.make_output();
  exact.fill(input);
  plan.forward(input, output);
  exact.expect_spectrum(output);
  return plan.report();
}

TEST_F(OnGpu, DealsOutTheGpus) {
  EXPECT_EQ(current_device(), world_rank() % device_count());
  EXPECT_FALSE(is_fallback());
  EXPECT_PRED2(contains, describe_device(), "device: gpu");
  EXPECT_PRED2(contains, error_of([] { set_device(device_count()); }), "there is no GPU");
  EXPECT_EQ(run_once({.device = Device::gpu}).transport, Transport::ipc);
}

TEST_F(OnGpu, FallsBackOnAllRanksIfOneMust) {
  const ScopedVariable host("WEFT_DEVICE", world_rank() == 1 ? "cpu" : "");
  const Report report = run_once({.device = Device::gpu});
  EXPECT_EQ(report.device, Device::cpu);
  EXPECT_PRED2(contains, report.text(), "on rank 1");
}

TEST_F(OnGpu, RefusesMemoryOfTheOtherKind) {
  for (const Device device : {Device::cpu, Device::gpu}) {
    RealPlan<double> plan(MPI_COMM_WORLD, {7, 2, 10}, {.device = device});
    const Array<double> input(plan.input_layout(),
                              device == Device::cpu ? Device::gpu : Device::cpu);
    EXPECT_PRED2(contains, error_of([&] { plan.forward(input, plan.make_output()); }),
                 "is not memory that");
  }
}

TEST_F(OnGpu, MovesOnFromNcclOnlyIfItWasNotNamed) {
  if (device_count() >= world_size()) GTEST_SKIP() << "needs ranks that share a GPU";
  set_variable("NCCL_HOSTID", "");
  set_variable("WEFT_RANKS_PER_NODE", "1");
  const Report report = run_once({.device = Device::gpu});
  EXPECT_EQ(report.network_transport, Transport::alltoall);
  EXPECT_PRED2(contains, report.text(), "ranks share one");
  EXPECT_PRED2(contains,
               error_of([] { run_once({.device = Device::gpu, .transport = Transport::nccl}); }),
               "ranks share one");
}

TEST_F(OnGpu, NvshmemTakesTheCallersBufferIfItIsSymmetric) {
  Options options{.device = Device::gpu, .transport = Transport::nvshmem};
  const std::string error = error_of([&] { run_once(options); });
  if (contains(error, "not installed")) GTEST_SKIP() << error;
  constexpr std::size_t bytes = 1 << 20;
  const auto plain = allocate(bytes, Device::gpu);
  options.workspace = Workspace::wrap(plain.get(), bytes, Device::gpu);
  EXPECT_PRED2(contains, error_of([&] { run_once(options); }), "symmetric heap");
  ASSERT_EQ(error, "no error");

  void* symmetric = detail::nvshmem_api().allocate(bytes);
  options.workspace = Workspace::wrap(symmetric, bytes, Device::gpu);
  EXPECT_EQ(run_once(options).transport, Transport::nvshmem);
  detail::nvshmem_api().free(symmetric);
}

}  // namespace
}  // namespace weft::test
