#include <gtest/gtest.h>

#include "device/cuda/cufft.hpp"
#include "device/cuda/driver.hpp"
#include "plan/helpers.hpp"
#include "support/folder.hpp"
#include "support/variable.hpp"

// These run against the stand-ins of this folder; driver.cpp describes their GPUs.

namespace weft::test {
namespace {

bool is_loaded(const std::string& library) {
  return text_of_file("/proc/self/maps").find(library) != std::string::npos;
}

std::string refusal_of_gpu(int number) {
  return error_of(
      [&] { initialize_device(MPI_COMM_WORLD, {.require_device = true, .number = number}); });
}

class Cuda12 : public testing::Test {
  ScopedVariable driver_{"MOCK_DRIVER", "12040"};
};

// It must come before any other choice of a GPU.
TEST_F(Cuda12, WarnsIfAllRanksInheritOneGpu) {
  detail::driver().cuCtxSetCurrent(detail::primary_context(0));
  testing::internal::CaptureStderr();
  EXPECT_EQ(initialize_device(MPI_COMM_WORLD), Device::gpu);
  EXPECT_EQ(initialize_device(MPI_COMM_WORLD), Device::gpu);
  const std::string printed = testing::internal::GetCapturedStderr();
  EXPECT_EQ(std::ranges::count(printed, '\n'), world_rank() == 0 ? 1 : 0);
  EXPECT_TRUE(world_rank() != 0 || mentions(printed, "2 ranks share GPU 0"));
}

TEST_F(Cuda12, LoadsItsOwnLibrariesBesideNewerOnes) {
  EXPECT_EQ(refusal_of_gpu(2), "no error");
  EXPECT_FALSE(detail::cufft_obstacle());
  EXPECT_TRUE(is_loaded("libnvrtc.so.12") && is_loaded("libcufft.so.11"));
  EXPECT_FALSE(is_loaded("libnvrtc.so.13") || is_loaded("libcufft.so.12"));
}

TEST_F(Cuda12, NamesAGpuThatIsTooOld) {
  EXPECT_TRUE(mentions(refusal_of_gpu(3), "too old, with compute capability 6.0"));
}

TEST_F(Cuda12, ReadsFromEachPeerBeforeItTrustsIpc) {
  set_device(world_rank());
  const auto share = [] { Workspace(MPI_COMM_WORLD, 64, Device::gpu, Transport::ipc); };
  const ScopedVariable no_nccl("WEFT_NCCL_LIBRARY", "missing.so");
  EXPECT_EQ(error_of(share), "no error");
  const ScopedVariable iommu("MOCK_IOMMU", is_last_rank() ? "1" : "0");
  EXPECT_TRUE(mentions(error_of(share), "reads wrong values from the GPU of rank 0"));
}

TEST(Cuda13, FallsBackFromAGpuThatItsCompilerHasDropped) {
  const ScopedVariable driver("MOCK_DRIVER", "13000");
  EXPECT_EQ(refusal_of_gpu(1), "no error");
  set_device(world_rank() + 1);
  ComplexPlan<double> plan(MPI_COMM_WORLD, {4, 4}, {.device = Device::gpu});
  EXPECT_EQ(plan.device(), Device::cpu);
  EXPECT_TRUE(
      mentions(plan.report().text(), "libnvrtc.so.13 no longer supports compute capability 7.0"));
  expect_wave_becomes_spike(plan, {1, 2});
}

TEST(NoNvrtc, FallsBackToTheHost) {
  const ScopedVariable nvrtc("WEFT_NVRTC_LIBRARY", "missing.so");
  ComplexPlan<double> plan(MPI_COMM_WORLD, {4, 4}, {.device = Device::gpu});
  EXPECT_EQ(plan.device(), Device::cpu);
  EXPECT_TRUE(mentions(plan.report().text(), "no NVRTC"));
  expect_wave_becomes_spike(plan, {1, 2});
}

}  // namespace
}  // namespace weft::test
