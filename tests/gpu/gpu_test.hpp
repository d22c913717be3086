#pragma once

#include <gtest/gtest.h>

#include "cpu/rig.hpp"
#include "engine/engine.hpp"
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

inline Options on_gpu(Options options = {}) {
  options.device = Device::gpu;
  options.require_device = true;
  return options;
}

}  // namespace weft::test
