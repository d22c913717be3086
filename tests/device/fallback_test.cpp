#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "device/gpus.hpp"
#include "support/variable.hpp"
#include "support/world.hpp"
#include "weft/weft.hpp"

namespace weft::test {
namespace {

const Options on_gpu{.device = Device::gpu};

class Fallback : public testing::Test {
  void SetUp() override {
    if (device_count() > 0) GTEST_SKIP() << "needs a process that sees no GPU";
    initialize_device({.device = Device::cpu});
  }
};

std::string plan_error(const Options& options) {
  return error_of([&] { ComplexPlan<float>(MPI_COMM_WORLD, {4, 4}, options); });
}

// A process warns once, so this comes first.
TEST_F(Fallback, WarnsOnceUnlessTheHostWasAskedFor) {
  EXPECT_FALSE(is_fallback());
  testing::internal::CaptureStderr();
  {
    const ScopedVariable host("WEFT_DEVICE", "CPU");
    EXPECT_EQ(initialize_device(MPI_COMM_WORLD), Device::cpu);
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");

  testing::internal::CaptureStderr();
  EXPECT_EQ(initialize_device(MPI_COMM_WORLD), Device::cpu);
  EXPECT_EQ(initialize_device(), Device::cpu);
  EXPECT_EQ(plan_error(on_gpu), "no error");
  const std::string printed = testing::internal::GetCapturedStderr();
  EXPECT_EQ(std::ranges::count(printed, '\n'), world_rank() == 0 ? 1 : 0) << printed;
  EXPECT_EQ(is_fallback(), detail::built_for_gpus);
  EXPECT_EQ(current_device(), host_device);
  EXPECT_EQ(device_type(), Device::cpu);
}

TEST_F(Fallback, IsAnErrorOnAllRanksIfOneRequiresAGpu) {
  EXPECT_PRED2(contains, plan_error({.device = Device::gpu, .require_device = true}),
               "a GPU is required, but");
  for (const char* yes : {"1", "TRUE", "Yes", "on"}) {
    const ScopedVariable required("WEFT_REQUIRE_DEVICE", world_rank() == 0 ? yes : "off");
    EXPECT_PRED2(contains, plan_error(on_gpu), "a GPU is required");
    EXPECT_EQ(plan_error({}), "no error");
  }
  const ScopedVariable host("WEFT_DEVICE", "cpu");
  EXPECT_PRED2(contains, error_of([] { initialize_device({.require_device = true}); }),
               "WEFT_DEVICE asks for the host");
  EXPECT_PRED2(contains, error_of([] { set_device(0); }), "cannot use GPU 0");
  EXPECT_FALSE(is_fallback());
}

TEST_F(Fallback, RefusesUnknownValuesOnAllRanks) {
  for (const char* name : {"WEFT_DEVICE", "WEFT_REQUIRE_DEVICE"}) {
    const ScopedVariable odd(name, world_rank() == world_size() - 1 ? "maybe" : "");
    EXPECT_PRED2(contains, plan_error(on_gpu), name);
  }
}

TEST_F(Fallback, KeepsArraysAndOperationsWorking) {
  Options options = on_gpu;
  options.forward.store = {Scale{0.5}};
  RealPlan<double> plan(MPI_COMM_WORLD, {4, 4, 4}, options);
  EXPECT_EQ(plan.device(), Device::cpu);
  EXPECT_PRED2(contains, plan.report().text(), "running on the host");
  Array<double> ones(plan.input_layout(), Device::gpu);
  ones.fill([](auto, auto, auto) { return 1; });
  auto spectrum = plan.make_output().to(Device::gpu);
  plan.forward(ones, spectrum);
  spectrum.to(Device::cpu).for_each([](auto value, auto i, auto j, auto k) {
    EXPECT_EQ(value, i + j + k == 0 ? 32.0 : 0.0);
  });

  options.forward.store = {Callback{.cuda_source = "__device__ void f() {}", .cuda_name = "f"}};
  EXPECT_PRED2(contains, plan_error(options), "no CPU form");
}

TEST_F(Fallback, CountsAllocations) {
  const Allocations before = allocations(Device::cpu);
  auto memory = allocate(5 << 20, Device::gpu);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(memory.get()) % 256, 0U);
  EXPECT_EQ(allocations(Device::cpu).live_count, before.live_count + 1);
  memory.reset();
  EXPECT_EQ(allocations(Device::cpu).live_bytes, before.live_bytes);
  EXPECT_GE(allocations(Device::cpu).peak_bytes, before.live_bytes + (5 << 20));
  EXPECT_EQ(allocate(0), nullptr);
  EXPECT_PRED2(contains, error_of([] { allocate(std::size_t{1} << 60); }), "cannot allocate");
}

TEST_F(Fallback, ZeroedMemoryIsZeroAfterReuse) {
  for (const std::size_t bytes : {1000, 1000, 5 << 20, 5 << 20}) {
    const auto memory = allocate_zeroed(bytes, Device::gpu);
    auto* first = static_cast<char*>(memory.get());
    EXPECT_EQ(std::count(first, first + bytes, 0), static_cast<Index>(bytes));
    std::fill_n(first, bytes, 1);
  }
}

TEST_F(Fallback, DescribesTheHost) {
  const std::string text = describe_device("> ");
  EXPECT_EQ(std::ranges::count(text, '>'), std::ranges::count(text, '\n'));
  EXPECT_PRED2(contains, text, "> device: cpu\n");

  const auto path =
      std::filesystem::temp_directory_path() / ("weft-log-" + std::to_string(getpid()));
  log_memory(path, "first");
  log_memory(path, "second");
  std::ifstream file(path);
  std::string tag;
  MemoryInfo logged;
  file >> tag >> logged.free >> logged.total >> tag;
  std::filesystem::remove(path);
  EXPECT_EQ(tag, "second");
  EXPECT_EQ(logged.total, memory_info().total);
  EXPECT_TRUE(0 < logged.free && logged.free <= logged.total);
  EXPECT_PRED2(contains, error_of([&] { log_memory(path / "file", "tag"); }), "cannot append");
}

TEST_F(Fallback, ListsWhatEachRankCanUse) {
  const auto all = capabilities(MPI_COMM_WORLD);
  ASSERT_EQ(static_cast<int>(all.size()), world_size());
  EXPECT_EQ(all.back().rank, world_size() - 1);
  EXPECT_GE(all.back().cores, 1);
  EXPECT_NE(all.back().gpu_obstacle, "");
  EXPECT_EQ(all.back().engines[0].obstacle, "");
  for (const auto& transport : all.back().transports) {
    EXPECT_EQ(transport.obstacle.empty(), transport.device == Device::cpu);
  }
  EXPECT_FALSE(is_fallback());
}

}  // namespace
}  // namespace weft::test
