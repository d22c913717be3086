#pragma once

#include <gtest/gtest.h>

#include "cpu/rig.hpp"
#include "engine/engine.hpp"
#include "gpu/stage/assembly.hpp"
#include "weft/device.hpp"
#include "weft/options.hpp"

namespace weft::test {

inline constexpr int parts = 16;

/// Skips without a GPU. Every case compiles kernels, so long loops are cut into parts by the
/// parameter, which lets `GTEST_TOTAL_SHARDS` spread them over processes.
class GpuTest : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    if (device_count() == 0) GTEST_SKIP() << "no GPU";
    initialize_device();
  }
};

inline std::optional<std::string> gpu_engine_obstacle(Engine engine) {
  for (const detail::EngineEntry& entry : detail::engines()) {
    if (entry.name == engine && entry.device == Device::gpu) return entry.obstacle();
  }
  return "no such engine";
}

inline Rig gpu_rig(int seed, Engine engine = Engine::weft) {
  Rig rig(seed);
  rig.device = Device::gpu;
  rig.engine = engine;
  return rig;
}

/// Plans for a GPU other than the one that runs the kernels.
inline Rig rig_for(int seed, const detail::GpuProperties& gpu, int variant = 0) {
  Rig rig = gpu_rig(seed);
  rig.make_runner = [gpu, variant](const Stage& stage) {
    return detail::assemble_runner(stage, {.variant = variant}, nullptr, gpu);
  };
  return rig;
}

/// For a GPU with so little memory on chip that a line of 450 points is long, and with so few
/// multiprocessors that a ring is used many times over.
inline Rig small_chip_rig(int seed) {
  detail::GpuProperties gpu = detail::gpu_properties();
  gpu.shared_bytes_per_block = gpu.shared_bytes_per_multiprocessor = 3584;
  gpu.multiprocessors = 2;
  gpu.l2_bytes = 600 << 10;
  return rig_for(seed, gpu);
}

/// For a GPU on which a small array gets the tiles and the prefetches of a large one.
inline Rig small_cache_rig(int seed, int variant = 0) {
  detail::GpuProperties gpu = detail::gpu_properties();
  gpu.multiprocessors = 1;
  gpu.l2_bytes = 256;
  return rig_for(seed, gpu, variant);
}

inline Options on_gpu(Options options = {}) {
  options.device = Device::gpu;
  options.require_device = true;
  return options;
}

}  // namespace weft::test
